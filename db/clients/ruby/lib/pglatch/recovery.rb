# frozen_string_literal: true

module Pglatch
  # Gates the class methods behind Devise's mailed links.
  module Recovery
    # Limits the links that an app's own controller sends.
    module Mail
      def send_reset_password_instructions
        super if !Visit.gated? || latch_may_mail?
      end
    end

    # A request that is held back, or is for nobody, looks like one that was mailed. The last link keeps working.
    def send_reset_password_instructions(attributes = {})
      return super unless Pglatch.enabled

      reset_password_keys.each { |name| Text.of(attributes[name] || attributes[name.to_s]) }
      account = find_or_initialize_with_errors(reset_password_keys, attributes, :not_found)
      attempt = latch_request_mail(account)
      account = super if attempt.granted?
      reset_password_keys.each { |name| account.errors.delete(name, :not_found) }
      account.errors.add(:base, attempt.message) if attempt.retry_after
      account
    end

    def reset_password_by_token(attributes = {})
      Text.of(attributes[:password]) if Pglatch.enabled
      super.tap { |account| latch_welcome_reader(account) }
    end

    def confirm_by_token(token) = super.tap { |account| latch_welcome_reader(account) }

    private

    # Whoever follows a link has read the owner's mail, so their browser becomes a known device, unless the account has
    # a second factor to pass.
    def latch_welcome_reader(account)
      account.latch_keep_browser if account.persisted? && account.errors.empty? && !account.latch_second_factor?
    end

    # If no account matched, the record is new and holds what was typed.
    def latch_request_mail(account)
      typed = reset_password_keys.map { |name| account.public_send(name) }
      key = account.persisted? ? Keys.mailbox(account) : Text.fold(typed)
      attempt = Accounts.new(self, Visit.current).request_mail(key)
      Visit.current.refuse_form(attempt.retry_after)
      attempt
    end
  end
end
