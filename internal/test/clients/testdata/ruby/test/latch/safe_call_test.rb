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

  test "a password that only the app's own method accepts still signs in" do
    legacy = Class.new(User) do
      def self.name = "User"
      def valid_password?(password) = password == "kept elsewhere"
    end
    users(:ada).update_column(:encrypted_password, "")
    assert legacy.latch_authenticate({ email: ADA }, "kept elsewhere").account
    in_a_request { assert_not legacy.find(users(:ada).id).valid_password?("wrong") }
    assert_equal 1, counted
  end

  test "a record that was loaded before a reset does not accept the old password" do
    stale = User.find(users(:ada).id)
    users(:ada).update!(password: NEW)
    in_a_request { assert_equal [false, true], [stale.valid_password?(RIGHT), stale.valid_password?(NEW)] }
  end

  test "a request counts each password once, and a console counts none" do
    in_a_request { %w[one two one].each { |guess| assert_not users(:ada).valid_password?(guess) } }
    assert_not users(:ada).valid_password?("three")
    assert_equal 2, counted
  end

  test "an app's own code check is limited" do
    results = Array.new(5) { users(:ada).latch_code { false } } << users(:ada).latch_code { flunk "it was compared" }
    assert_equal [nil], results.uniq
    sql "SELECT latch.unlock_login($1, 'totp')", own_key(users(:ada))
    assert_equal(:right, users(:ada).latch_code { :right })
  end

  test "with the gate off, the safe call still compares" do
    Devise.latch_enabled = false
    lock_out
    assert_nil User.latch_authenticate({ email: ADA }, "wrong").account
    assert_equal users(:ada), User.latch_authenticate({ email: ADA }, RIGHT).account
  end

  private

  def in_a_request
    Pglatch::Middleware.new(->(_) { yield.then { [200, {}, []] } }).call(Rack::MockRequest.env_for("/"))
  end
end
