# frozen_string_literal: true

module Pglatch
  # Tells Latch when an account's password or login has changed, once the change is committed.
  module Changes
    extend ActiveSupport::Concern

    included do
      # A change is noted at once, since a later save in the same transaction would hide it from after_commit.
      around_update :latch_note_change, if: -> { Pglatch.enabled && !@latch_comparing }
      after_destroy :latch_note_removal, if: -> { Pglatch.enabled }
      after_commit :latch_reset_logins
      after_rollback :latch_forget_changes
    end

    # Makes this request's browser a known device. A reset drops every device, so this waits for one that is due.
    def latch_keep_browser
      return unless Pglatch.enabled
      return @latch_browser_due = true if @latch_stale_keys

      latch_accounts.gate(Keys.login(self)).remember_device
    end

    private

    # A login that an account gives up is reset too, or its devices would be known to the next account that takes it.
    def latch_note_change
      key_before = Keys.login(self)
      yield
      latch_note_stale(key_before) if key_before != Keys.login(self)
      latch_note_stale(Keys.login(self)) if latch_new_password?
      # Someone who is signed in, and has just given their password, keeps their browser.
      accounts = latch_accounts
      latch_keep_browser if @latch_stale_keys && accounts.gate(key_before).success && accounts.signed_in?(self)
    end

    def latch_new_password?
      self.class.latch_comparisons.any? { |gated| gated.password? && saved_change_to_attribute?(gated.column) }
    end

    def latch_note_removal = latch_note_stale(Keys.login(self))

    def latch_note_stale(key)
      @latch_stale_keys = [*@latch_stale_keys, key].uniq
    end

    def latch_forget_changes
      @latch_stale_keys = @latch_browser_due = nil
    end

    def latch_reset_logins
      @latch_stale_keys&.each { |key| latch_accounts.gate(key).reset }
      latch_accounts.gate(Keys.login(self)).remember_device if @latch_browser_due
      latch_forget_changes
    end
  end
end
