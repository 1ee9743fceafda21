# frozen_string_literal: true

module Pglatch
  # Runs each of Devise's strategies that is given a password, the app's own too, only under a granted claim.
  # The strategies of one request share that claim, and every failure has the same words.
  module Strategy
    def _run!
      return super unless latch_gated?

      visit = Visit.of(env)
      visit.refuse_token if authentication_type == :http_auth
      @latch_sign_in = SignIn.new(mapping.to, authentication_hash, password, visit)
      verdict = visit.running(self) do
        @latch_sign_in.run do
          latch_resume(visit) || super
          latch_accepted_user
        end
      end
      latch_refuse(verdict.message) unless verdict.account
      self
    end

    private

    # A strategy that reads a cookie or a link has no password.
    def latch_gated?
      Pglatch.enabled && mapping.to.include?(Model) && authentication_hash &&
        (password.present? || is_a?(Devise::Strategies::DatabaseAuthenticatable))
    end

    # A directory accepted the password before the code, and cannot be asked again without it.
    def latch_resume(visit)
      pending = visit.resumed
      return false if pending.nil? || pending[:compared] || !pending.stand_in?(password)

      account, = pending.identify(visit)
      @performed = true
      success!(account.tap { remember_me(account) }) if validate(account) { true }
      true
    end

    # Warden keeps a strategy's result, so a success is taken back until the gate has agreed to it.
    def latch_accepted_user
      return unless successful?

      @result = :failure
      return unless @latch_sign_in.accept(user)

      @result = :success
      user
    end

    # After a refused claim no later strategy may compare. Otherwise this one has said whether the next may try.
    def latch_refuse(message)
      halt! unless performed?
      @performed = true
      fail(message) if [nil, :failure].include?(result) # rubocop:disable Style/SignalException
    end
  end
end
