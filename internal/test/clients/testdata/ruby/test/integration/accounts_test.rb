# frozen_string_literal: true

require "test_helper"

# Tests that an app has before it adopts the gem. They know nothing of Latch.
class AccountsTest < ActionDispatch::IntegrationTest
  test "sign in after many typos" do
    6.times { post user_session_path, params: { user: { email: "ada@example.com", password: "typo" } } }
    assert_equal "Invalid Email or password.", flash[:alert]
    post user_session_path, params: { user: { email: "ada@example.com", password: "right password" } }
    assert_redirected_to root_path
  end

  test "sign up, change the password and leave" do
    post user_registration_path, params: { user: { email: "new@example.com", password: "first password" } }
    put user_registration_path, params: { user: { current_password: "first password", password: "second password" } }
    assert User.last.valid_password?("second password")
    assert_difference("User.count", -1) { delete user_registration_path }
  end

  test "reset a password" do
    assert_emails(1) { post user_password_path, params: { user: { email: "ada@example.com" } } }
    token = users(:ada).send_reset_password_instructions
    put user_password_path, params: { user: { reset_password_token: token, password: "second password" } }
    assert users(:ada).reload.valid_password?("second password")
  end
end
