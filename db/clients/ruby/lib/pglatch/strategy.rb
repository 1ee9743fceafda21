# frozen_string_literal: true

require "devise/strategies/database_authenticatable"

module Pglatch
  # Takes over Devise's password strategy, which serves the form and HTTP Basic, for the models that are :latchable.
  # It is prepended to the stock class, so no password can go round it and the strategies built on it are gated too.
  module Strategy
    def authenticate!
      return super unless Devise.latch_enabled && mapping.to.include?(Devise::Models::Latchable)

      visit = Visit.of(env)
      visit.by_header = authentication_type == :http_auth
      verdict = Accounts.new(mapping.to, visit).sign_in(authentication_hash, password)
      return fail!(verdict.message) unless verdict.account

      remember_me(verdict.account)
      verdict.account.after_database_authentication
      success!(verdict.account)
    end
  end
end
