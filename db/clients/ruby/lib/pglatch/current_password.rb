# frozen_string_literal: true

module Pglatch
  # Gates the forms that ask a signed-in person for their password. Devise's own methods still do the work: they are
  # run after the gate, and given its verdict in place of a second comparison.
  module CurrentPassword
    def update_with_password(params, *)
      return super unless Devise.latch_enabled && persisted?

      Text.of(params[:password])
      before = [latch_stored_key, encrypted_password_in_database]
      updated = with_latch_verdict(params[:current_password]) { super }
      latch_keep_browser if updated && before != [latch_stored_key, encrypted_password_in_database]
      updated
    end

    def destroy_with_password(current_password)
      return super unless Devise.latch_enabled && persisted?

      with_latch_verdict(current_password) { super }
    end

    # The verdict is for one call. A validation that asks about another password gets a real answer.
    def valid_password?(password)
      verdict = @latch_verdict
      @latch_verdict = nil
      verdict.nil? ? super : verdict
    end

    private

    # An empty field is no guess, so it is not counted, and Devise says that it is blank.
    def with_latch_verdict(password)
      verdict = latch_accounts.confirm(self, password) if Text.of(password).present?
      @latch_verdict = verdict&.account.present?
      result = yield
      errors.add(:base, verdict.message) if verdict && !verdict.account
      result
    ensure
      @latch_verdict = nil
    end
  end
end
