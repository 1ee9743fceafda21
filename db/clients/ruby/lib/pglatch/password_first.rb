# frozen_string_literal: true

module Pglatch
  # Has a strategy compare the password before it does anything else, and take as long if there is no account.
  # So a stranger can neither try an account's codes nor use them up. The strategy's own comparison reuses the result.
  module PasswordFirst
    def authenticate!
      return super unless @latch_sign_in

      # A subclass may have rewritten what was typed by now.
      account = @latch_sign_in.find(authentication_hash)
      return super if @latch_sign_in.right_for?(account, password)

      # As in Devise, a wrong password ends the search unless a two-factor strategy met it, and :lockable counts it.
      validate(account) { false }
      @halted = false if is_a?(TwoFactor::Strategy)
    end
  end
end
