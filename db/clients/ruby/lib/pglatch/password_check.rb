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
    # A password that a directory accepted was not compared with the stored hash.
    def admit(account, compared: true)
      return false unless attempt.granted?

      attempt.once(:admitted) { needs_no_decision?(account) ? attempt.clear : finish(account, compared) }
    end

    private

    # Devise itself turns an inactive account away. Under a policy that keeps no devices, a code earns only a pass.
    def needs_no_decision?(account)
      @accounts.signed_in?(account) || (@visit.sign_ins.any? && @accounts.inactive?(account)) ||
        (@gate.redeemed? && !attempt.known_device?)
    end

    def finish(account, compared)
      decision = report(account, account.latch_second_factor?)
      return attempt.cleared? unless decision["outcome"] == "confirm"

      Notices.confirm(account, decision["code"], @visit)
      @visit.pending = Pending.sign_in(account, @gate, @visit, @password, compared:)
      raise CodeRequired, "a mailed code is due"
    end

    def report(account, second_factor)
      keeps_cookies = !second_factor && @visit.browser? && @visit.takes_token?
      decision = attempt.finish(@visit.trusted_address, can_mail: account.latch_email.present?, keeps_cookies:,
                                                        second_step: ![nil, false, :perhaps].include?(second_factor))
      @gate.keep(decision["device_token"]) unless second_factor || @accounts.inactive?(account)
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
