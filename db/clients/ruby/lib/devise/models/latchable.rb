# frozen_string_literal: true

module Devise
  module Models
    # Sends a model's password checks through Latch, and tells Latch when a password has changed.
    module Latchable
      extend ActiveSupport::Concern

      included do
        # Prepended, so that the order of the model's Devise modules does not matter.
        prepend Pglatch::CurrentPassword
        singleton_class.prepend Pglatch::Recovery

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
