# frozen_string_literal: true

module Pglatch
  # The outcome of a sign-in. Without an account it is a refusal, and the message is the policy's words for that.
  Verdict = Struct.new(:account, :message, :retry_after, :needs_pass, :known_device, keyword_init: true)

  # A login and a password that someone has typed. It claims before the app looks for the account, so that a login
  # that has none is counted and answered like any other.
  class SignIn
    def initialize(model, conditions, password, visit)
      @model = model
      @conditions = conditions.to_h.symbolize_keys
      @typed = @conditions.select { |_, value| value.is_a?(String) } # The app may add others, such as active: true.
      @key_if_unknown = Text.fold(@typed.values)
      @password = Text.of(password)
      @visit = visit
      @accounts = Accounts.new(model, visit)
    end

    # Runs the block, which returns the account if the password is right, only under a granted claim.
    def run
      found = find
      @accounts.gate(found ? Keys.login(found) : @key_if_unknown).attempt(@password) do |attempt|
        @attempt = attempt
        account = attempt.granted? ? yield : @accounts.refuse(attempt, @password)
        verdict(account || nil).tap { |outcome| @visit.refuse_sign_in(outcome) unless account }
      end
    end

    def find(conditions = @conditions) = @accounts.read { @model.latch_find(conditions.dup) }

    # Takes as long for no account as for a wrong password.
    def right_for?(account, password = @password)
      password = Text.of(password)
      account && !password.empty? ? account.latch_password?(password) : @accounts.refuse(@attempt, password)
    end

    # Reports a success that did not come from the stored hash, such as a directory's. False means no sign-in.
    # Signing in as one account must not clear the failures of another.
    def accept(account) = @attempt.cleared? || ![nil, account].include?(find) || @attempt.clear

    def message
      names = @typed.keys - Array(@model.try(:request_keys)).flatten
      return @attempt.message if names.empty? || names.any? { |name| name.start_with?("email") }

      @attempt.message("#{names.map { |name| @model.human_attribute_name(name).downcase }.join(", ")} or password")
    end

    private

    def verdict(account)
      Verdict.new(account:, message:, retry_after: @attempt.retry_after, needs_pass: @attempt.needs_pass?,
                  known_device: @attempt.known_device?)
    end
  end
end
