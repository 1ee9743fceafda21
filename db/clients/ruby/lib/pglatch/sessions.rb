# frozen_string_literal: true

module Pglatch
  # Follows Warden's sessions, to tell who is signed in and which browsers should become known.
  module Sessions
    MARK = "pglatch.seen" # In each session that began or was seen with this gem.

    # Called whenever Warden has a user: from the session, a strategy or a controller.
    def self.note(account, warden, options)
      visit = Visit.of(warden.env)
      visit.signed_in << Keys.own(account)
      return unless Pglatch.enabled && account.is_a?(Model)

      visit.offer = nil # An earlier strategy may have failed.
      how = options[:event] == :fetch ? :old_session : :sign_in
      visit.arrivals[account] = how if arrived?(account, warden, options, visit)
    end

    # A session from before the gem counts once. Devise ends it if the password has changed since. A remember-me cookie
    # and a token do not count, since they outlive a revocation of devices.
    def self.arrived?(account, warden, options, visit)
      passed_code = visit.passed_code?(account)
      return passed_code if options[:store] == false

      seen = warden.raw_session[MARK]
      warden.raw_session[MARK] = true unless seen
      options[:event] == :fetch ? !seen : passed_code || !remembered?(warden, options)
    end

    def self.remembered?(warden, options)
      options[:event] == :authentication && warden.winning_strategy.respond_to?(:remember_cookie, true)
    end
    private_class_method :arrived?, :remembered?
  end
end
