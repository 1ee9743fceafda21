# frozen_string_literal: true

module Pglatch
  # One typed password, from its claim to the gate's decision.
  class PasswordCheck
    attr_reader :attempt

    def initialize(accounts, gate, attempt, password)
      @accounts = accounts
      @visit = accounts.visit
      @gate = gate
      @attempt = attempt
      @password = password
    end

    # Runs the block, which compares the password with the hash in a column, only under a granted claim.
    # The block is given the record to compare with.
    def right?(account, column, &)
      signed_in = @accounts.signed_in?(account)
      @visit.refuse_form(attempt.retry_after) if signed_in && attempt.retry_after
      breached = !signed_in && breached? # Whoever is signed in must be able to replace a breached password.
      return refuse unless attempt.granted?
      return false unless attempt.once([account.id, column]) { compare(account, column, &) }

      @visit.matched_hash << account
      breached ? refuse_breached(account) : admit(account)
    end

    # A refusal takes as long as a wrong password, unless the client is told to wait. It is always false.
    def refuse
      attempt.once(:dummy) { @accounts.model.latch_spend_dummy_hash(@password) } unless attempt.retry_after
      false
    end

    # Asks the app's hook, for right and wrong passwords alike, so that neither its time nor its failure tells which.
    def breached?
      return false if Pglatch.breached.nil? || attempt.retry_after || @visit.resumed

      attempt.once(:breached) { Pglatch.breached.call(@password) ? true : false }
    rescue StandardError => e
      # The message is left out, since it may quote the password or its hash.
      raise Unavailable, "the hook Pglatch.breached raised #{e.class}", cause: nil
    end

    # Reports a right password. False means no sign-in, and CodeRequired that a mailed code is due.
    def admit(account, second_step: SecondStep.follows?(account, @visit))
      return false unless attempt.granted?

      attempt.once(:admitted) { needs_no_decision?(account) ? attempt.clear : finish(account, second_step) }
    end

    # Has the gate decide again, since the second factor that it was promised never came. That takes a new claim,
    # which no siege refuses, as the password is known to be right.
    def admit_without_factor(account)
      attempt.known_device? || @gate.attempt([:without_factor, @password], signed_in: -> { true }) do |again|
        PasswordCheck.new(@accounts, @gate, again, @password).admit(account, second_step: false)
      end
    end

    private

    # Devise itself turns an inactive account away. Under a policy that keeps no devices, a code earns only a pass.
    def needs_no_decision?(account)
      @accounts.signed_in?(account) || (@visit.strategy && @accounts.inactive?(account)) ||
        (@gate.redeemed? && !attempt.known_device?)
    end

    def finish(account, second_step)
      decision = report(account, second_step)
      @visit.awaiting_factor[account] = self if decision["outcome"] == "second_step"
      return attempt.cleared? unless decision["outcome"] == "confirm"

      Notices.confirm(account, decision["code"], @visit)
      @visit.pending = Pending.sign_in(account, @gate, @visit, @password)
      raise CodeRequired, "a mailed code is due"
    end

    # A password alone makes no browser known to an account that has a second factor.
    def report(account, second_step)
      takes_token = @visit.takes_token? && !account.latch_second_factor?
      decision = attempt.finish(@visit.trusted_address, can_mail: account.latch_email.present?, second_step:,
                                                        keeps_cookies: takes_token && @visit.browser?)
      @gate.keep(decision["device_token"]) if takes_token && !@accounts.inactive?(account)
      decision
    end

    def refuse_breached(account)
      attempt.once(:marked) { Notices.breached(account, attempt) }
      false
    end

    # The row is read again, because a hash that was read before the claim may have been reset since.
    def compare(account, column, &)
      model = @accounts.model
      current = @accounts.read { model.unscoped.find_by(model.primary_key => account.id) }
      return false unless current
      return @visit.resumed.for?(current) if @visit.resumed&.stand_in?(@password)

      compare_hash(account, current, column, &)
    end

    def compare_hash(account, current, column)
      record = current[column] == account[column] ? account : current
      right = record.latch_comparing { yield record }
      @accounts.model.latch_spend_dummy_hash(@password) if !right && current[column].blank?
      right ? true : false
    rescue BCrypt::Errors::InvalidHash
      refuse
    end
  end
end
