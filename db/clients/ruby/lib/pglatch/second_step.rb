# frozen_string_literal: true

module Pglatch
  # Says whether a request will ask for an account's own second factor. Only then is a mailed code needless: an API or
  # HTTP Basic may take the password alone, whatever factors the account has.
  module SecondStep
    def self.follows?(account, visit)
      return false if [nil, false, :perhaps].include?(account.latch_second_factor?)

      visit.passed_code?(account) || visit.strategy.try(:latch_asks_code?) || controller_asks?(account, visit)
    end

    # The app's sign-in form is taken to ask, unless it is answering a script.
    def self.controller_asks?(account, visit)
      controller = visit.request.path_parameters[:controller]
      Pglatch.two_step_controllers.include?(controller) ||
        (visit.takes_token? && account.latch_sign_in_controllers.include?(controller))
    end
    private_class_method :controller_asks?

    # Stops Warden from signing in an account of devise-two-factor whose code was expected and never given, as when
    # a later strategy accepts the password alone. The account is then asked for a mailed code like any other.
    module Guard
      def set_user(account, options = {})
        visit = Visit.of(env)
        check = visit.awaiting_factor[account]
        return super if check.nil? || visit.passed_code?(account) || !account.respond_to?(:otp_required_for_login)

        check.admit_without_factor(account) ? super : throw(:warden, scope: options[:scope], message: :invalid)
      end
    end
  end
end
