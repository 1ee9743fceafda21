# frozen_string_literal: true

module Pglatch
  # Marks Devise's forms that ask a signed-in person for their password, so that no siege refuses them, and adds the
  # policy's words to a refusal.
  module CurrentPassword
    def update_with_password(params, *)
      Text.of(params[:password]) if Pglatch.enabled
      latch_confirm(params[:current_password]) { super }
    end

    def destroy_with_password(current_password) = latch_confirm(current_password) { super }

    private

    def latch_confirm(password, &)
      return yield unless Pglatch.enabled && persisted? && !Text.of(password).empty?

      Visit.during do
        gate = latch_accounts.gate(Keys.login(self))
        result = latch_accounts.confirming(self, &)
        refusal = gate.failure(Text.of(password))
        errors.add(:base, refusal.message("password")) if refusal && !result
        result
      end
    end
  end
end
