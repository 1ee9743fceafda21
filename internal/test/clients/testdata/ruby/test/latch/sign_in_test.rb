# frozen_string_literal: true

require_relative "latch_case"

class SignInTest < LatchCase
  test "a session from before the gem stays signed in" do
    early = JSON.parse(Rails.root.join("tmp/early.json").read)
    User.insert(early["user"])
    cookies["_shop_session"] = early["cookie"]
    get edit_user_registration_path
    assert_select "input[value='early@example.com']"
  end

  test "a session begun with the gem is kept for the test of its removal" do
    user = User.create!(email: "late@example.com", password: RIGHT)
    assert signs_in?(email: user.email)
    stored = user.attributes.slice(*User.column_names) # Another test may have declared an attribute.
    Rails.root.join("tmp/late.json").write({ user: stored, cookie: cookies["_shop_session"] }.to_json)
  end

  test "a wrong password counts once, and is refused in the policy's words" do
    log_in "wrong"
    assert_equal 1, counted
    assert_match(/5 failed attempts/, flash[:alert])
    4.times { log_in "wrong" }
    assert_not signs_in?
  end

  test "a browser that has signed in passes a lock" do
    assert signs_in?
    lock_out
    assert signs_in?
    new_browser
    assert_not signs_in?
  end

  test "signing up signs in" do
    post user_registration_path, params: { user: { email: "new@example.com", password: RIGHT } }
    get edit_user_registration_path
    assert_response :success
  end

  test "remember me still works" do
    post user_session_path, params: { user: { email: ADA, password: RIGHT, remember_me: "1" } }
    assert cookies["remember_user_token"].present?
    assert cookies["__Host-device"].present?
  end

  test "a siege shows the form with a 429, and a CAPTCHA gets through" do
    Devise.latch_captcha = ->(request) { request.params[:captcha] == "solved" }
    besiege
    log_in
    assert_response 429
    assert_select "form"
    assert response.headers["Retry-After"].to_i.positive?
    assert request.env["pglatch.needs_pass"]
    assert signs_in?(captcha: "solved")
  end

  test "Basic is gated and gets no device" do
    headers = { authorization: ActionController::HttpAuthentication::Basic.encode_credentials(ADA, RIGHT) }
    get(edit_user_registration_path, headers:)
    assert_response :success
    assert_nil cookies["__Host-device"]
    new_browser
    lock_out
    get(edit_user_registration_path, headers:)
    assert_redirected_to new_user_session_path
    besiege
    get(edit_user_registration_path(format: :json), headers:)
    assert_response 429
  end

  test "what is not short text is a 400, and is not counted" do
    ["a\0", "a" * 4097, ["a"], { a: "b" }].each do |bad|
      log_in bad
      assert_response 400
      log_in email: bad
      assert_response 400
    end
    assert_equal 0, counted
  end

  test "two tables of accounts cannot share a policy" do
    admin = Object.const_set(:Admin, Class.new(ApplicationRecord) { self.table_name = "notes" })
    admin.devise :latchable
    log_in
    assert_response 503
    admin.latch_policy = "admin"
    assert signs_in?
  ensure
    Pglatch::Model::NAMES.delete("Admin")
    admin.abstract_class = true
  end

  test "a username that is shaped like someone else's email is not the key" do
    Devise.latch_key = :reset_password_token # Any column that a person could choose.
    users(:ada).update_column(:reset_password_token, "new@example.com")
    log_in "wrong"
    assert_equal [0, 1], [counted("new@example.com"), counted(own_key(users(:ada)))]
  end

  test "another column can be the key" do
    Devise.latch_key = :id
    log_in "wrong"
    assert_equal [1, 0], [counted(users(:ada).id), counted]
  end
end
