# frozen_string_literal: true

module Pglatch
  # Runs each of Devise's strategies that is given a password, the app's own too, only under a granted claim.
  # The strategies of one request share that claim, and every failure has the same words.
  module Strategy
    # Called once Warden has signed someone in, by whatever strategy or controller.
    def self.finish(account, warden, options)
      visit = Visit.of(warden.env)
      sign_in = visit.sign_ins[options[:scope]] if options[:event] == :authentication
      return visit.arrivals << account if sign_in.nil? || sign_in.accept(account)

      warden.logout(options[:scope])
      throw :warden, scope: options[:scope], message: sign_in.message
    end

    def _run!
      return super unless latch_gated?

      visit = Visit.of(env)
      visit.refuse_token if authentication_type == :http_auth
      @latch_sign_in = visit.sign_ins[scope] = SignIn.new(mapping.to, authentication_hash, password, visit)
      verdict = @latch_sign_in.run { super.then { user if successful? } }
      latch_refuse(verdict.message) unless verdict.account
      self
    end

    private

    # A strategy that reads a cookie or a link has no password.
    def latch_gated?
      Pglatch.enabled && mapping.to.include?(Model) && authentication_hash &&
        (password.present? || is_a?(Devise::Strategies::DatabaseAuthenticatable))
    end

    # After a refused claim no later strategy may compare. Otherwise this one has said whether the next may try.
    def latch_refuse(message)
      halt! unless performed?
      @performed = true
      fail(message) if [nil, :failure].include?(result) # rubocop:disable Style/SignalException
    end
  end
end
