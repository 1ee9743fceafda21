# frozen_string_literal: true

module Pglatch
  # Gates the two class methods behind Devise's "Forgot your password?" pages.
  module Recovery
    # A request that is held back, or is for nobody, looks like one that was mailed. The last link keeps working.
    def send_reset_password_instructions(attributes = {})
      return super unless Devise.latch_enabled

      reset_password_keys.each { |name| Text.of(attributes[name] || attributes[name.to_s]) }
      account = find_or_initialize_with_errors(reset_password_keys, attributes, :not_found)
      claim = Accounts.new(self, Visit.current).claim_mail(account)
      account = super if claim["compare"]
      reset_password_keys.each { |name| account.errors.delete(name, :not_found) }
      account.errors.add(:base, claim["message"]) if claim["retry_after"] && !claim["compare"]
      account
    end

    # Whoever finishes a reset has read the owner's mail, so their browser becomes a known device.
    def reset_password_by_token(attributes = {})
      return super unless Devise.latch_enabled

      Text.of(attributes[:password])
      super.tap { |account| account.latch_keep_browser if account.persisted? && account.errors.empty? }
    end
  end
end
