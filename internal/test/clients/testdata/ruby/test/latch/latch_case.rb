# frozen_string_literal: true

require "test_helper"

# Turns the gate on, and drives the stock pages as a browser does.
class LatchCase < ActionDispatch::IntegrationTest
  ADA = "ada@example.com"
  RIGHT = "right password"
  NEW = "another password"
  SUPERUSER = PG.connect(ENV.fetch("SUPERUSER_URL"))

  self.use_transactional_tests = false

  setup do
    Devise.latch_enabled = true
    Devise.latch_captcha = Devise.latch_database_url = Devise.latch_key = nil
    Devise.latch_breached = Devise.latch_request_policy = nil
    Devise.latch_other_policies = Devise.latch_two_step_controllers = []
    sql "UPDATE latch.policies SET confirm_strangers = false WHERE name = 'login'"
    sql "SELECT latch.forget_login(login, name), latch.unlock_address('127.0.0.1', name), latch.end_siege(name) " \
        "FROM latch.policies, unnest(ARRAY[$1, 'new@example.com']) AS login", ADA
    sql "DELETE FROM latch.unverified_accounts" # Fixtures use the same ids again.
    limit_pairs 1000
    new_browser
  end

  teardown do
    mails
    limit_pairs 1000
    sql "SELECT latch.unlock_address('127.0.0.1', name) FROM latch.policies"
  end

  private

  def mails = Pglatch::Notices.drain(120).then { ActionMailer::Base.deliveries }

  def sql(text, *arguments) = SUPERUSER.exec_params(text, arguments).values.dig(0, 0)

  def limit_pairs(limit) = sql("UPDATE latch.policies SET pair_limit = $1 WHERE name IN ('login', 'mail')", limit)

  def own_key(user) = "rails:shop:users:#{user.id}"

  def counted(login = ADA) = sql("SELECT failures FROM latch.login_status($1)", login).to_i

  def lock_out(login = ADA) = sql("SELECT latch.claim_login_attempt($1) FROM generate_series(1, 5)", login)

  def besiege = sql("SELECT latch.begin_siege('10 minutes')")

  def new_browser
    reset!
    https!
    cookies["theme"] = "dark"
  end

  def log_in(password = RIGHT, email: ADA, **more)
    post user_session_path, params: { user: { email:, password: }, **more }
  end

  def signs_in?(...)
    delete destroy_user_session_path
    log_in(...)
    response.redirect? && request.env["warden"].authenticated?(:user)
  end

  def change(current_password, **user) = put(user_registration_path, params: { user: { current_password:, **user } })

  def ask_for_reset(email) = post(user_password_path, params: { user: { email: } })
end
