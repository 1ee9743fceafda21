# frozen_string_literal: true

module Pglatch
  # What one request does at the gate for the accounts of one model.
  class Accounts
    MAIL_POLICY = "mail"

    def initialize(model, visit)
      @model = model
      @visit = visit
    end

    def gate(key)
      Coverage.refuse_shared_policy(@model)
      Gate.new(key, @model.latch_policy.to_s, @visit)
    end

    # Runs the block, which compares the password with the hash in a column, only under a granted claim.
    # The block is given the record to compare with.
    def right_password?(account, column, password, &)
      gate(Keys.login(account)).attempt(password, signed_in: -> { signed_in?(account) }) do |attempt|
        @visit.refuse_form(attempt.retry_after) if attempt.retry_after && signed_in?(account)
        next refuse(attempt, password) unless attempt.granted?

        attempt.once([account.id, column]) { compare(account, column, password, &) } && attempt.clear
      end
    end

    # A refusal takes as long as a wrong password, unless the client is told to wait. It is always false.
    def refuse(attempt, password)
      attempt.once(:dummy) { @model.latch_spend_dummy_hash(password) } unless attempt.retry_after
      false
    end

    # Runs a form that asks someone who is signed in for their password.
    def confirming(account)
      @visit.signed_in << Keys.own(account)
      yield
    end

    def signed_in?(account) = @visit.signed_in.include?(Keys.own(account)) || account.latch_signed_in?(@visit.env)

    # Makes the browser a known device if this request has passed the account's last factor.
    def welcome(account)
      key = Keys.login(account)
      password = gate(key).success
      return if !@visit.takes_token? || password&.known_device?

      # A token that has lapsed is dropped, so that a later request with the code can tell that a new one is due.
      @visit.cookie.drop(key) if password
      gate(key).remember_device if passed_last_factor?(account, password) && !@visit.cookie.holds?(key)
    end

    def request_mail(key) = Gate.new(key, MAIL_POLICY, @visit).request_mail

    def read(&)
      @model.uncached(&)
    rescue ActiveRecord::ConnectionNotEstablished, ActiveRecord::StatementInvalid, ActiveRecord::NoDatabaseError => e
      raise Unavailable, "the account could not be read: #{(e.cause || e).class}"
    end

    private

    def passed_last_factor?(account, password)
      @visit.passed_codes.include?(Keys.own(account)) || (!password.nil? && !account.latch_second_factor?)
    end

    # The row is read again, because a hash that was read before the claim may have been reset since.
    def compare(account, column, password)
      current = read { @model.unscoped.find_by(@model.primary_key => account.id) }
      return false unless current

      record = current[column] == account[column] ? account : current
      right = record.latch_comparing { yield record }
      @model.latch_spend_dummy_hash(password) if !right && current[column].blank?
      right ? true : false
    rescue BCrypt::Errors::InvalidHash
      @model.latch_spend_dummy_hash(password)
      false
    end
  end
end
