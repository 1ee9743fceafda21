# frozen_string_literal: true

module Devise
  module Models
    # Sends a model's password checks through Latch, and tells Latch when a password has changed.
    module Latchable
      extend ActiveSupport::Concern

      included do
        prepend Pglatch::CurrentPassword

        # A change is noted at once, since a later save in the same transaction would hide it from after_commit.
        around_update :latch_note_change, if: -> { Devise.latch_enabled && !@latch_comparing }
        after_destroy :latch_note_removal, if: -> { Devise.latch_enabled }
        after_commit :latch_reset_logins
        after_rollback :latch_forget_changes
      end

      # Devise extends the model with these.
      module ClassMethods
        Devise::Models.config(self, :latch_key, :latch_policy)

        # The one safe call, for an app's own sign-in code. The verdict has an account only if the password is right.
        # An endpoint for scripts passes device: false, so that they are given no device token.
        def latch_authenticate(conditions, password, device: true)
          accounts = Pglatch::Accounts.new(self, Pglatch::Visit.current)
          return accounts.sign_in(conditions, password, device:) if Devise.latch_enabled

          account = find_for_database_authentication(conditions)
          right = account&.valid_for_authentication? { account.valid_password?(password) }
          Pglatch::Verdict.new(account: (account if right), message: "Invalid login or password.")
        end

        # A request that is held back, or is for nobody, looks like one that was mailed. The last link keeps working.
        def send_reset_password_instructions(attributes = {})
          return super unless Devise.latch_enabled

          reset_password_keys.each { |name| Pglatch::Text.of(attributes[name] || attributes[name.to_s]) }
          account = find_or_initialize_with_errors(reset_password_keys, attributes, :not_found)
          claim = Pglatch::Accounts.new(self, Pglatch::Visit.current).claim_mail(account)
          account = super if claim["compare"]
          reset_password_keys.each { |name| account.errors.delete(name, :not_found) }
          account.errors.add(:base, claim["message"]) if claim["retry_after"] && !claim["compare"]
          account
        end

        # Whoever finishes a reset has read the owner's mail, so their browser becomes a known device.
        def reset_password_by_token(attributes = {})
          return super unless Devise.latch_enabled

          Pglatch::Text.of(attributes[:password])
          super.tap { |account| account.latch_keep_browser if account.persisted? && account.errors.empty? }
        end
      end

      # Makes this request's browser a known device. A reset drops every device, so this waits for one that is due.
      def latch_keep_browser
        return @latch_browser_due = true if @latch_stale_keys

        latch_accounts.gate(latch_stored_key).remember_device
      end

      # An app may store a stronger hash while it compares. That is no new password, and must not withdraw the attempt.
      def latch_comparing
        @latch_comparing = true
        yield
      ensure
        @latch_comparing = false
      end

      private

      def latch_accounts = Pglatch::Accounts.new(self.class, Pglatch::Visit.current)

      def latch_stored_key = latch_accounts.key_of(self)

      # A login that an account gives up is reset too, or its devices would be known to the next account that takes it.
      def latch_note_change
        key_before = latch_stored_key
        yield
        latch_note_stale(key_before) if key_before != latch_stored_key
        latch_note_stale(latch_stored_key) if saved_change_to_encrypted_password?
      end

      def latch_note_removal = latch_note_stale(latch_stored_key)

      def latch_note_stale(key)
        @latch_stale_keys = [*@latch_stale_keys, key].uniq
      end

      def latch_forget_changes
        @latch_stale_keys = @latch_browser_due = nil
      end

      def latch_reset_logins
        @latch_stale_keys&.each { |key| latch_accounts.gate(key).reset }
        latch_accounts.gate(latch_stored_key).remember_device if @latch_browser_due
        latch_forget_changes
      end
    end
  end
end
