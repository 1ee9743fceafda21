# frozen_string_literal: true

module Pglatch
  # What one request does at the gate for the accounts of one model.
  class Accounts
    MAIL_POLICY = "mail"

    attr_reader :model, :visit

    def initialize(model, visit)
      @model = model
      @visit = visit
    end

    # A model that has a policy of its own keeps it, or two tables would share the one that the request chose.
    def policy
      Coverage.refuse_shared_policy(@model)
      own = @model.latch_policy.to_s
      (@visit.chosen_policy if own == Pglatch.policy.to_s) || own
    end

    def gate(key) = Gate.new(key, policy, @visit)

    # Claims an attempt and yields its PasswordCheck. A code that came with it is spent first, to pass a lock or siege.
    def check(key, account, password, signed_in: nil)
      gate = gate(key)
      gate.redeem(@visit.mailed_code) if @visit.mailed_code
      gate.attempt(password, signed_in:) do |attempt|
        attempt.once(:watched) { @visit.afterwards << -> { Notices.locked(account, attempt) } } if attempt.latched?
        yield PasswordCheck.new(self, gate, attempt, password)
      end
    end

    def right_password?(account, column, password)
      check(Keys.login(account), account, password, signed_in: -> { signed_in?(account) }) do |check|
        check.right?(account, column) { |record| yield record } # rubocop:disable Style/ExplicitBlockArgument
      end
    end

    # Runs a form that asks someone who is signed in for their password.
    def confirming(account)
      @visit.signed_in << Keys.own(account)
      yield
    end

    def signed_in?(account) = @visit.signed_in.include?(Keys.own(account)) || account.latch_signed_in?(@visit.env)

    # True if someone else is signed in, such as an admin, whose browser must not become the account's.
    def on_behalf?(account)
      [*@visit.signed_in, *account.latch_session_key(@visit.env)].any? { |key| key != Keys.own(account) }
    end

    def inactive?(account) = account.try(:active_for_authentication?) == false

    # Makes the browser a known device if this request has passed the account's second factor, or has signed in
    # without a password, as by a magic link. After a password alone, the gate has decided already.
    def welcome(account, how)
      gate = gate(Keys.login(account))
      password = gate.success
      return if password&.known_device? || @visit.cookie.fresh?(gate.key)

      # A token that has lapsed is dropped, so that a later request with the code can tell that a new one is due.
      @visit.cookie.drop(gate.key) if password && account.latch_second_factor?
      return unless earned_device?(account, gate.key, password)

      how == :old_session ? gate.adopt_session : gate.remember_device
    end

    # A reset reaches every policy that a request may choose.
    def reset(key)
      [@model.latch_policy.to_s, policy, *Pglatch.other_policies].uniq.each { |name| Gate.new(key, name, @visit).reset }
    end

    def request_mail(key) = Gate.new(key, MAIL_POLICY, @visit).request_mail

    # Returns the account that matches what was typed, if any, and the key under which that is counted.
    def identify(conditions)
      typed = Text.fold(conditions.values.grep(String))
      account = read { @model.latch_find(conditions.dup) }
      [account, account ? Keys.login(account) : Keys.unknown(@model, typed)]
    end

    def read(&)
      @model.uncached(&)
    rescue ActiveRecord::ConnectionNotEstablished, ActiveRecord::StatementInvalid, ActiveRecord::NoDatabaseError => e
      raise Unavailable, "the account could not be read: #{(e.cause || e).class}"
    end

    private

    def earned_device?(account, key, password)
      return !@visit.cookie.holds?(key) if @visit.passed_code?(account)

      password.nil? && @visit.browser? && !account.latch_second_factor? && !on_behalf?(account)
    end
  end
end
