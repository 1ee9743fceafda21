# frozen_string_literal: true

require_relative "latch_case"

class ChangeTest < LatchCase
  test "the change form's current password is limited" do
    log_in
    12.times { change "wrong", password: NEW }
    change RIGHT, password: NEW
    assert_select "#error_explanation", /Invalid password. After 5 failed attempts/
    assert users(:ada).reload.valid_password?(RIGHT)
  end

  test "a spent quota at the change form is a 429" do
    log_in
    cookies.delete("__Host-device")
    limit_pairs 1
    2.times { change "wrong", password: NEW }
    assert_response 429
  end

  test "an empty current password is no guess" do
    assert_not users(:ada).update_with_password(current_password: "", password: NEW)
    assert users(:ada).errors.added?(:current_password, :blank)
    assert_equal 0, counted
  end

  test "someone signed in changes their password under siege, and stays known" do
    log_in
    cookies.delete("__Host-device")
    besiege
    change RIGHT, password: NEW
    assert signs_in?(NEW)
  end

  test "a change of email moves the browser to the new login" do
    log_in
    change RIGHT, email: "new@example.com"
    lock_out own_key(users(:ada))
    assert signs_in?(email: "new@example.com")
    User.create!(email: ADA, password: RIGHT)
    lock_out
    assert_not signs_in?
  end

  test "signing up with another app's email shares nothing with its owner" do
    beside_another_app { post user_registration_path, params: { user: { email: "new@example.com", password: RIGHT } } }
  end

  test "nor does changing to that email" do
    log_in
    beside_another_app { change RIGHT, email: "new@example.com" }
  end

  test "destroy_with_password is limited" do
    5.times { assert_not users(:ada).destroy_with_password("wrong") }
    assert_not users(:ada).destroy_with_password(RIGHT)
    sql "SELECT latch.unlock_login($1)", ADA
    assert users(:ada).destroy_with_password(RIGHT)
  end

  test "a removed account's browser is unknown to the next owner of its email" do
    log_in
    delete user_registration_path
    User.create!(email: ADA, password: RIGHT)
    lock_out
    assert_not signs_in?
  end

  test "a new password resets the login only once it is committed" do
    lock_out
    User.transaction { users(:ada).update!(password: NEW) && raise(ActiveRecord::Rollback) }
    users(:ada).reload.update!(remember_created_at: Time.current)
    User.transaction do
      users(:ada).update!(password: NEW)
      users(:ada).update!(remember_created_at: nil)
      assert_equal 5, counted
    end
    assert_equal 0, counted
  end

  test "eight reset requests send three mails, and read the same for any email" do
    replies = []
    assert_emails 3 do
      ([ADA, "new@example.com"] * 8).each do |email|
        ask_for_reset email
        replies << [response.status, response.location, flash[:notice]]
      end
    end
    assert_equal [302], replies.uniq.map(&:first)
  end

  test "a spent mail quota is a 429" do
    limit_pairs 1
    assert_emails(1) { 2.times { ask_for_reset ADA } }
    assert_response 429
  end

  test "a finished reset makes no browser known while a second factor is due" do
    User.define_method(:otp_required_for_login) { true }
    token = users(:ada).send_reset_password_instructions
    put user_password_path, params: { user: { reset_password_token: token, password: NEW } }
    assert users(:ada).reload.valid_password?(NEW)
    assert_nil cookies["__Host-device"]
  ensure
    User.remove_method(:otp_required_for_login)
  end

  test "a finished reset lifts a lock and takes the browser through a siege" do
    lock_out
    besiege
    put user_password_path, params: { user: { reset_password_token: "wrong", password: NEW } }
    assert_nil cookies["__Host-device"]
    ask_for_reset ADA
    token = ActionMailer::Base.deliveries.last.body.to_s[/reset_password_token=([\w-]+)/, 1]
    put user_password_path, params: { user: { reset_password_token: token, password: NEW } }
    assert_equal 0, counted
    assert signs_in?(NEW)
  end

  private

  # The block gives this browser's account the email at which another app has counted four failures.
  def beside_another_app
    email = "new@example.com"
    sql "SELECT latch.claim_login_attempt($1) FROM generate_series(1, 4)", email
    sql "UPDATE latch.policies SET confirm_strangers = true, familiar_for = NULL WHERE name = 'login'"
    yield
    assert signs_in?(email:)
    change RIGHT, password: NEW
    assert signs_in?(NEW, email:)
    assert_equal [4, "0"], [counted(email), sql("SELECT count(*) FROM latch.devices WHERE login = $1", email)]
  end
end
