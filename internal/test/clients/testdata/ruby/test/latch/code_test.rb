# frozen_string_literal: true

require_relative "latch_case"

class CodeTest < LatchCase
  class CopyingDirectory < Devise::Strategies::Authenticatable
    def authenticate! = success!(User.create_with(password:).find_or_create_by!(authentication_hash))
  end

  setup { sql "UPDATE latch.policies SET confirm_strangers = true, familiar_for = NULL WHERE name = 'login'" }

  test "the code ends where the person was going, with remember-me and the form's CSRF token" do
    ActionController::Base.allow_forgery_protection = true
    get edit_user_registration_path
    follow_redirect!
    token = css_select("form input[name=authenticity_token]").first["value"]
    user = { email: ADA, password: RIGHT, remember_me: "1" }
    post user_session_path, params: { user:, authenticity_token: token, captcha: "x" * 3000 }
    follow_redirect!
    assert_select "main", /a•••@example.com/
    assert_nil cookies["remember_user_token"]
    assert_not_includes Pglatch::Pending.open(cookies["__Host-latch-pending"], :pending)[:form].to_s, "right"
    enter mailed_code
    assert_redirected_to edit_user_registration_path
    assert cookies["remember_user_token"].present?
  ensure
    ActionController::Base.allow_forgery_protection = false
  end

  test "a second click signs in too, but another browser cannot use the code again" do
    log_in
    pending = cookies["__Host-latch-pending"]
    enter mailed_code
    new_browser
    cookies["__Host-latch-pending"] = pending
    enter mailed_code
    assert_redirected_to root_path
    spent = mailed_code
    new_browser
    log_in
    enter spent
    assert_response 422
  end

  test "a sign-in that waits ends with a new hash, a disabled account or time" do
    log_in
    travel(16.minutes) { enter mailed_code }
    assert_select "h1", "No code is due"
    users(:ada).update_column(:encrypted_password, Devise::Encryptor.digest(User, NEW))
    enter mailed_code
    assert_select "h1", "No code is due"
    log_in NEW
    overriding(:active_for_authentication?, false) { enter mailed_code }
    assert_not request.env["warden"].authenticated?(:user)
  end

  test "a form from another site is refused" do
    log_in
    [{ "Sec-Fetch-Site" => "same-site" }, { "Origin" => "https://other.example" }].each do |headers|
      post("/latch/code", params: { code: mailed_code }, headers:)
      assert_response 403
    end
  end

  test "the mail names the browser in words of its own, and can be sent again" do
    post user_session_path, params: { user: { email: ADA, password: RIGHT } },
                            headers: { "User-Agent" => "Firefox/1 Windows. Call 555 now" }
    assert_match(/Browser: Firefox, Windows\s+Address: 127.0.0.1/, mails.last.decoded)
    post "/latch/code", params: { resend: "1" }
    assert_equal 2, mails.size
    enter mailed_code
    assert_redirected_to root_path
  end

  test "a script is told of the code, and sends it in a header" do
    params = { user: { email: ADA, password: RIGHT } }
    post user_session_path, params:, as: :json
    assert_equal [403, "SECOND_FACTOR_REQUIRED", ["mail"]], [status, *response.parsed_body.values_at("code", "methods")]
    post user_session_path, params:, headers: { "Latch-Code" => mailed_code }
    assert_redirected_to root_path
  end

  test "outside a request the verdict asks for the code" do
    assert User.latch_authenticate({ email: ADA }, RIGHT).needs_code
    assert_equal users(:ada), User.latch_authenticate({ email: ADA }, RIGHT, code: mailed_code).account
  end

  test "an account with no email or with a second factor is not asked" do
    overriding(:latch_email, nil) { assert signs_in? }
    new_browser
    overriding(:latch_second_factor?, true) { assert signs_in? }
    assert_nil cookies["__Host-device"]
    assert_empty mails
  end

  test "a second factor spares no code where nothing will ask for it" do
    headers = { authorization: ActionController::HttpAuthentication::Basic.encode_credentials(ADA, RIGHT) }
    overriding(:latch_second_factor?, true) do
      post(user_session_path, headers:)
      assert_redirected_to "/latch/code"
      get(edit_user_registration_path, headers:)
      assert_redirected_to "/latch/code"
      assert User.latch_authenticate({ email: ADA }, RIGHT).needs_code
      Devise.latch_two_step_controllers = ["devise/registrations"]
      get(edit_user_registration_path, headers:)
      assert_response :success
    end
  end

  test "a form that signs in without devise-two-factor's code asks for a mailed one, also past a siege" do
    Devise.latch_captcha = ->(_) { true }
    besiege
    overriding(:otp_required_for_login, true) do
      assert_not signs_in?
      enter mailed_code
      assert request.env["warden"].authenticated?(:user)
    end
  end

  test "a column that only looks like a second factor spares no code" do
    User.attribute :otp_secret_key, default: "given to everyone"
    assert_not signs_in?
    enter mailed_code
    assert_redirected_to root_path
  ensure
    User.attribute :otp_secret_key, default: nil
  end

  test "an account that a directory's strategy makes earns no device" do
    Warden::Strategies.add(:copying, CopyingDirectory)
    Devise.warden_config.default_strategies(scope: :user).unshift(:copying)
    2.times { assert_not signs_in?(email: "new@example.com") }
    assert_nil cookies["__Host-device"]
  ensure
    Devise.warden_config.default_strategies(scope: :user).delete(:copying)
  end

  test "signing up, and a session from before the gem, make a browser known" do
    post user_registration_path, params: { user: { email: "new@example.com", password: RIGHT } }
    assert signs_in?(email: "new@example.com")
    new_browser
    Devise.latch_enabled = false
    log_in
    Devise.latch_enabled = true
    get edit_user_registration_path
    device = cookies["__Host-device"]
    cookies.delete("__Host-device")
    get edit_user_registration_path
    assert_nil cookies["__Host-device"]
    cookies["__Host-device"] = device
    assert signs_in?
  end

  test "a session from before the gem earns no device after a revocation" do
    sql "SELECT latch.revoke_all_devices()"
    Devise.latch_enabled = false
    log_in
    Devise.latch_enabled = true
    get edit_user_registration_path
    assert_response :success
    assert_nil cookies["__Host-device"]
  ensure
    sql "DELETE FROM latch.device_revocations"
  end

  test "someone signed in gives their password without a code" do
    sql "SELECT latch.waive_confirmation($1, '1 day')", ADA
    log_in
    cookies.delete("__Host-device")
    change RIGHT, password: NEW
    assert users(:ada).reload.valid_password?(NEW)
    assert_empty mails
  end

  test "a command's new users are waived, but not a whole import" do
    Pglatch::Changes::WAIVERS.value = 0
    users = Array.new(7) { |n| User.create!(email: "made#{n}@example.com", password: RIGHT) }
    assert_equal(([true] * 5) + ([false] * 2), users.map { |user| signs_in?(email: user.email) })
  end

  test "a breached password is refused in the usual words, marked, and mailed a reset link" do
    asked = []
    Devise.latch_breached = ->(password) { (asked << password) && password == RIGHT }
    replies = [[RIGHT, ADA], ["wrong", ADA], ["other", "new@example.com"]].map do |password, email|
      log_in(password, email:)
      [status, flash[:alert]]
    end
    assert_equal [1, [RIGHT, "wrong", "other"]], [replies.uniq.size, asked]
    assert_equal ["Reset password instructions"], mails.map(&:subject)
    assert_equal "1", sql("SELECT count(*) FROM latch.attempt_log WHERE breached")
    Devise.latch_breached = ->(_) { raise "down" }
    assert_equal([503, 503], [RIGHT, "wrong"].map { |password| log_in(password) })
  end

  test "a CAPTCHA is asked for from the first page, and after a typo" do
    Devise.latch_captcha = ->(_) { true }
    assert_not User.latch_needs_pass?
    besiege
    assert User.latch_needs_pass?
    log_in "wrong"
    assert request.env["pglatch.needs_pass"]
  end

  test "a request chooses its policy, and a reset reaches it" do
    sql "INSERT INTO latch.policies (name, confirm_strangers) VALUES ('api', false)"
    Devise.latch_request_policy = ->(request) { "api" if request.params[:api] }
    Devise.latch_other_policies = ["api"]
    assert_not signs_in?
    assert signs_in?(api: "1")
    users(:ada).update!(password: NEW)
    assert_equal "0", sql("SELECT count(*) FROM latch.devices WHERE policy = 'api'")
  end

  test "a mail that fails is logged with its fix, and without its code" do
    log = StringIO.new
    usual = Rails.logger
    Rails.logger = ActiveSupport::Logger.new(log)
    Pglatch::Mailer.delivery_method = Class.new(Struct.new(:settings)) { def deliver!(mail) = raise(mail.decoded) }
    log_in
    assert_empty mails
    assert_match(/could not send a mail.*\[code\].*config.action_mailer/, log.string)
    assert_no_match(/Your code is \w{4}-/, Rails.root.join("log/test.log").read.scrub)
  ensure
    Rails.logger = usual
    Pglatch::Mailer.delivery_method = :test
  end

  private

  def mailed_code = mails.last.decoded[Pglatch::Text::CODE]

  def enter(code) = post("/latch/code", params: { code: })

  def overriding(method, value)
    User.define_method(method) { value }
    yield
  ensure
    User.remove_method(method)
  end
end
