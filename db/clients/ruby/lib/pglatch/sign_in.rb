# frozen_string_literal: true

module Pglatch
  # The outcome of a sign-in. Without an account it is a refusal, and the message is the policy's words for that.
  Verdict = Struct.new(:account, :message, :retry_after, :needs_pass, :known_device, :needs_code, keyword_init: true)

  # A login and a password that someone has typed. It claims before the app looks for the account, so that a login
  # that has none is counted and answered like any other.
  class SignIn
    def initialize(model, conditions, password, visit)
      @model = model
      @conditions = conditions.to_h.symbolize_keys
      @typed = @conditions.select { |_, value| value.is_a?(String) } # The app may add others, such as active: true.
      @password = Text.of(password)
      @visit = visit
      @accounts = Accounts.new(model, visit)
    end

    # Runs the block, which returns the account if the password is right, only under a granted claim.
    def run
      found, key = @accounts.identify(@conditions)
      @accounts.check(key, found, @password) do |check|
        @check = check
        check.breached? # Asked now, so that it is also asked for a login that has no account.
        account = check.attempt.granted? ? yield : check.refuse
        verdict(account || nil).tap { |outcome| @visit.refuse_sign_in(outcome, offer) unless account }
      end
    end

    def find(conditions = @conditions) = @accounts.read { @model.latch_find(conditions.dup) }

    # Takes as long for no account as for a wrong password.
    def right_for?(account, password = @password)
      password = Text.of(password)
      account && !password.empty? ? account.latch_password?(password) : @check.refuse
    end

    # Reports a success that may not have come from the stored hash, such as a directory's. False means no sign-in.
    # Signing in as one account must not clear the failures of another, so that account gets a claim of its own.
    def accept(account)
      return true if @check.attempt.cleared?
      return @check.admit(account) if [nil, account].include?(find)

      @accounts.check(Keys.login(account), account, @password) { |check| check.admit(account) }
    end

    def message
      return @check.attempt.message if fields.empty? || fields.any? { |name| name.start_with?("email") }

      names = fields.map { |name| @model.human_attribute_name(name).downcase }
      @check.attempt.message("#{names.join(", ")} or password")
    end

    private

    def fields = @typed.keys - Array(@model.try(:request_keys)).flatten

    # What the page that mails a code needs to find the same account, less the login, which it asks for.
    def offer
      field = fields.find { |name| name.match?(/mail|login|name/) } || fields.first
      Pending.offer(@accounts, field, @typed.except(field)) if field && @visit.page?
    end

    def verdict(account)
      attempt = @check.attempt
      Verdict.new(account:, message:, retry_after: attempt.retry_after, needs_pass: attempt.needs_pass?,
                  known_device: attempt.known_device?)
    end
  end
end
