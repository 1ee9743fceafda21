# frozen_string_literal: true

require_relative "latch_case"

class SafeCallTest < LatchCase
  test "a failure outlives the app's transaction and its query cache" do
    User.cache do
      User.transaction do
        2.times { assert_nil User.latch_authenticate({ email: ADA }, "wrong").account }
        raise ActiveRecord::Rollback
      end
    end
    assert_equal 2, counted
  end

  test "a token endpoint gives no device" do
    [true, false].each do |device|
      env = Rack::MockRequest.env_for("/")
      endpoint = ->(_) { [200, {}, [User.latch_authenticate({ email: ADA }, RIGHT, device:).account.email]] }
      _, headers, body = Pglatch::Middleware.new(endpoint).call(env)
      assert_equal [[ADA], device], [body, headers.key?("Set-Cookie")]
    end
  end

  test "a hash that is strengthened at sign-in is no new password" do
    rehashing = Class.new(User) do
      def self.name = "User"
      def valid_password?(password) = super && update!(password:)
    end
    assert rehashing.latch_authenticate({ email: ADA }, RIGHT).account
  end

  test "with the gate off, the safe call still compares" do
    Devise.latch_enabled = false
    lock_out
    assert_nil User.latch_authenticate({ email: ADA }, "wrong").account
    assert_equal users(:ada), User.latch_authenticate({ email: ADA }, RIGHT).account
  end
end
