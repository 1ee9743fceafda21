# frozen_string_literal: true

module Pglatch
  # Tells Latch when an account is made or its password or login has changed, once that is committed.
  module Changes
    extend ActiveSupport::Concern

    MAX_WAIVERS = 5 # In one process. More new accounts than this are an import, whose passwords others may know.
    WAIVERS = Concurrent::AtomicFixnum.new

    included do
      before_update :latch_keep_password, if: -> { Visit.current.resumed&.stand_in?(try(:password)) }
      after_create :latch_note_chosen_login, if: -> { Pglatch.enabled }
      after_create :latch_note_creation, if: -> { Pglatch.enabled && try(:password).present? }
      # A change is noted at once, since a later save in the same transaction would hide it from after_commit.
      around_update :latch_note_change, if: -> { Pglatch.enabled && !@latch_comparing }
      after_destroy :latch_note_removal, if: -> { Pglatch.enabled }
      after_commit :latch_report_changes
      after_rollback :latch_forget_changes
    end

    # Makes this request's browser a known device. A reset drops every device, so this waits for one that is due.
    def latch_keep_browser
      return unless Pglatch.enabled
      return @latch_browser_due = true if @latch_stale_keys

      gate = latch_accounts.gate(Keys.login(self))
      gate.remember_device unless Visit.current.cookie.fresh?(gate.key)
    end

    private

    # An app that hashes the password again at sign-in must not store the stand-in that follows a mailed code.
    def latch_keep_password = restore_attributes(changed & Comparison::PASSWORD_COLUMNS)

    # Anyone may type someone else's email into a form. The gate is told before the commit, so it cannot be missed.
    # A command is run by an operator, and a strategy copies its accounts from a directory.
    def latch_note_chosen_login
      Keys.login(self, just_chosen: true) if Visit.current.request? && !Visit.current.strategy
    end

    def latch_note_creation
      @latch_created = true
      @latch_browser_due = latch_chose_password?
    end

    # True if the password was typed in this request, by nobody else who is signed in, and is the last factor.
    # A strategy that copies an account from a directory was given a password that nobody chose just now.
    def latch_chose_password?
      visit = Visit.current
      !visit.tried_strategy? && visit.typed?(try(:password)) && !latch_second_factor? &&
        !latch_accounts.on_behalf?(self)
    end

    # Other changes cost no query.
    def latch_note_change
      name_before = Keys.from_row(self)
      yield
      renamed = name_before != Keys.from_row(self)
      latch_note_new_credentials(Keys.login(self, name_before), renamed) if renamed || latch_new_password?
    end

    # A login that an account gives up is reset too, or its devices would be known to the next account that takes it.
    def latch_note_new_credentials(key_before, renamed)
      latch_note_chosen_login if renamed
      latch_note_stale(key_before)
      latch_note_stale(Keys.login(self)) if latch_new_password?
      # Someone who is signed in, and has just given their password, keeps their browser.
      proven = latch_accounts.gate(key_before).success && latch_accounts.signed_in?(self)
      latch_keep_browser if proven || (latch_new_password? && latch_chose_password?)
    end

    def latch_new_password?
      self.class.latch_comparisons.any? { |gated| gated.password? && saved_change_to_attribute?(gated.column) }
    end

    def latch_note_removal = latch_note_stale(Keys.login(self))

    def latch_note_stale(key)
      @latch_stale_keys = [*@latch_stale_keys, key].uniq
    end

    def latch_forget_changes
      @latch_stale_keys = @latch_browser_due = @latch_created = nil
    end

    def latch_report_changes
      @latch_stale_keys&.each { |key| latch_accounts.reset(key) }
      latch_spare_code if @latch_browser_due || @latch_created
      latch_forget_changes
    end

    # The account is saved by now, so a failure here costs only a mailed code.
    def latch_spare_code
      gate = latch_accounts.gate(Keys.login(self))
      gate.remember_device if @latch_browser_due
      latch_waive(gate) if @latch_created && !Visit.current.request?
    rescue Unavailable => e
      Rails.logger.error("Latch will ask #{Keys.own(self)} for a code: #{e.message.inspect}")
    end

    def latch_waive(gate)
      count = WAIVERS.increment
      if count <= MAX_WAIVERS
        gate.waive
        Rails.logger.warn("Latch asks no code of #{Keys.own(self)} at its first sign-in within a day.")
      elsif count == MAX_WAIVERS + 1
        Rails.logger.warn("This process has made over #{MAX_WAIVERS} accounts. Latch will ask the rest for a code.")
      end
    end
  end
end
