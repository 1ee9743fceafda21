# frozen_string_literal: true

require "set"
require_relative "changes"

module Pglatch
  # What every gated model has, whether it uses Devise or has_secure_password.
  module Model
    extend ActiveSupport::Concern
    include Changes

    NAMES = Set.new # Not the classes, which are reloaded in development.

    included do
      class_attribute :latch_comparisons, default: [], instance_accessor: false
      NAMES << name if name
    end

    # The model's class methods.
    module ClassMethods
      # The call for an app's own sign-in code. The verdict has an account only if the password is right.
      # An endpoint for scripts passes device: false, so that they are given no device token.
      def latch_authenticate(conditions, password, device: true, code: nil)
        return latch_authenticate_ungated(conditions, password) unless Pglatch.enabled

        Visit.during do |visit|
          visit.refuse_token unless device
          visit.mailed_code = Text.code(code) if code
          latch_verdict(SignIn.new(self, conditions, password, visit), visit)
        end
      end

      # Mails a code that passes a lock or a siege. It does the same on the request's path for any login.
      def latch_mail_code(conditions)
        return unless Pglatch.enabled

        accounts = Accounts.new(self, Visit.current)
        account, key = accounts.identify(conditions.to_h.symbolize_keys)
        raise BadInput, "A login is needed." if key.blank?

        Notices.requested(account, accounts.gate(key), accounts.visit)
      end

      # True if the sign-in page should show its CAPTCHA. It counts nothing, and a page is shown even without an answer.
      def latch_needs_pass?
        visit = Visit.current
        Pglatch.enabled && (visit.env["pglatch.needs_pass"] ||
          DATABASE.value("SELECT latch.needs_pass($1, $2)", visit.address, Accounts.new(self, visit).policy))
      rescue Unavailable => e
        Rails.logger.error("Latch is unavailable: #{e.message.inspect}")
        true
      end

      private

      # In a request the middleware asks for the code. Elsewhere the caller must.
      def latch_verdict(sign_in, visit)
        verdict = sign_in.run { latch_admit(sign_in.find) { |account| sign_in.right_for?(account) } }
        visit.arrivals[verdict.account] = :sign_in if verdict.account
        verdict
      rescue CodeRequired
        raise if visit.request?

        Verdict.new(account: nil, message: Text.translate("code_required"), needs_code: true)
      end

      def latch_authenticate_ungated(conditions, password)
        account = latch_admit(latch_find(conditions)) { |found| found&.latch_password?(password) }
        Verdict.new(account:, message: "Invalid login or password.")
      end

      # Devise has a say of its own, in which :lockable counts.
      def latch_admit(account)
        right = yield account
        right = account.valid_for_authentication? { right } if account.respond_to?(:valid_for_authentication?)
        account if right
      end

      def latch_gate(method_name, column)
        self.latch_comparisons += [Comparison.new(method_name, column)]
        prepend latch_comparisons.last
      end

      # A subclass may have its own version of a comparison.
      def inherited(subclass)
        super
        latch_comparisons.each { |gated| subclass.prepend Comparison.new(gated.method_name, gated.column) }
      end
    end

    # Where codes are mailed. An account that has none is never asked for one.
    def latch_email = %w[email email_address].filter_map { |name| attribute_in_database(name).presence }.first

    # The own key of whoever the app has signed in without Devise: as Rails' generator does, or by session[:user_id].
    def latch_session_key(env)
      current = "Current".safe_constantize.try(:user)
      return Keys.own(current) if current.is_a?(ActiveRecord::Base)

      id = env["rack.session"]&.[]("#{self.class.base_class.model_name.param_key}_id")
      Keys.own(self, id) if id
    end

    # Mails a reset link to the owner of a breached password.
    def latch_send_reset
      return send_reset_password_instructions if respond_to?(:send_reset_password_instructions)

      mailer = "PasswordsMailer".safe_constantize
      raise Misconfigured, "define #{self.class}#latch_send_reset, to mail a reset link" unless mailer

      mailer.reset(self).deliver_now
    end

    # False if the account's login may be someone else's. An app that verifies emails in its own way overrides this.
    def latch_verified? = has_attribute?(:confirmed_at) ? attribute_in_database("confirmed_at").present? : :unknown

    # True if a password is not enough to sign in. An app that has another kind of second factor overrides this.
    # Some gems give every account a secret, so that is only :perhaps, which withholds a device and spares no code.
    def latch_second_factor?
      return otp_required_for_login.present? if respond_to?(:otp_required_for_login)

      attribute_names.grep(/otp_secret/).any? { |name| self[name].present? } && :perhaps
    end

    # Runs the block, which compares a one-time code, only under a granted claim. Nil means a wrong code or a refusal.
    def latch_code(policy: "totp", &compare)
      Visit.during do |visit|
        key = Keys.own(self)
        OneTimeCode.check(key, policy, &compare).tap { |right| visit.passed_codes << key if right }
      end
    end

    # Counts a request for a reset link, and says whether to send it.
    def latch_may_mail? = !Pglatch.enabled || latch_accounts.request_mail(Keys.mailbox(self)).granted?

    # Runs a comparison that has its claim. An app may store a stronger hash meanwhile, which is no new password.
    def latch_comparing
      @latch_comparing = true
      yield
    ensure
      @latch_comparing = false
    end

    private

    def latch_accounts = Accounts.new(self.class, Visit.current)

    # A hash that is not stored yet was made from what the same person typed, so a comparison with it is no guess.
    def latch_guess?(column)
      Visit.gated? && !@latch_comparing && persisted? && !will_save_change_to_attribute?(column)
    end
  end
end
