# frozen_string_literal: true

module Pglatch
  # The password checks of one Devise model: finds the account, names its key, and compares under the gate.
  class Accounts
    MAIL_POLICY = "mail"

    def initialize(model, visit)
      @model = model
      @visit = visit
    end

    def sign_in(conditions, password, device: true)
      conditions = conditions.to_h.symbolize_keys.transform_values { |value| Text.of(value) }
      found = read { @model.find_for_database_authentication(conditions.dup) }
      key = found ? key_of(found) : Text.fold(conditions.values)
      verdict = check(key, password, signed_in: false) { @model.find_for_database_authentication(conditions.dup) }
      @visit.refuse_sign_in(verdict) unless verdict.account
      gate(key).remember_device if device && !verdict.known_device && verdict.account&.active_for_authentication?
      verdict
    end

    # Checks the password of someone who is signed in, whom no siege refuses.
    def confirm(account, password)
      by_id = { @model.primary_key => account.id }
      verdict = check(key_of(account), password, signed_in: true) { @model.unscoped.find_by(by_id) }
      @visit.refuse_form(verdict.retry_after) unless verdict.account
      verdict
    end

    # Counts a request for a reset link, alike for a stored account and for a new record that holds what was typed.
    def claim_mail(account)
      typed = @model.reset_password_keys.map { |name| account.public_send(name) }
      key = account.persisted? ? account.try(:email).presence || key_of(account) : Text.fold(typed)
      claim = Gate.new(key, MAIL_POLICY, @visit).claim
      @visit.refuse_form(claim["retry_after"]) unless claim["compare"]
      claim
    end

    # The key comes from the stored row, so every spelling that the app's finder accepts lands on one budget.
    def key_of(account)
      stored = ->(names) { names.filter_map { |name| account.attribute_in_database(name.to_s).presence }.join(" ") }
      stored[Array(@model.latch_key)].presence || stored[login_columns].presence || stored[[:email]]
    end

    def gate(key)
      refuse_shared_policy
      Gate.new(key, @model.latch_policy.to_s, @visit)
    end

    private

    # None if the app signs in by a virtual attribute, such as a login that is a username or an email.
    def login_columns
      names = [@model.authentication_keys, @model.request_keys].flat_map { |keys| keys.try(:keys) || keys }
      names.all? { |name| @model.has_attribute?(name) } ? names : []
    end

    # The block finds the account again, because a hash that was read before the claim may have been reset since.
    def check(key, password, signed_in:, &find)
      password = Text.of(password)
      gate(key).check(signed_in:) do |may_compare|
        account = read(&find)
        account = nil unless may_compare && account && key_of(account) == key
        right = right_password?(account, password)
        account if account && (signed_in ? right : account.valid_for_authentication? { right })
      end
    end

    def right_password?(account, password)
      return spend_dummy_hash(password) if password.blank? || account&.encrypted_password.blank?

      account.latch_comparing { account.valid_password?(password) }
    rescue BCrypt::Errors::InvalidHash
      spend_dummy_hash(password)
    end

    # A refusal takes as long as a wrong password. A salt padded to a hash's length costs the same to compare.
    def spend_dummy_hash(password)
      Devise::Encryptor.compare(@model, BCrypt::Engine.generate_salt(@model.stretches).ljust(60, "."), password)
      false
    end

    def read(&)
      @model.uncached(&)
    rescue ActiveRecord::ConnectionNotEstablished, ActiveRecord::StatementInvalid, ActiveRecord::NoDatabaseError => e
      raise Unavailable, "the account could not be read: #{(e.cause || e).class}"
    end

    # Otherwise anyone could sign up as a user with an admin's email, and clear the admin's failures by signing in.
    def refuse_shared_policy
      other = Devise.mappings.values.map(&:to).find do |model|
        model.try(:latch_policy).to_s == @model.latch_policy.to_s && model.table_name != @model.table_name
      end
      raise Misconfigured, "#{@model} and #{other} share a policy: give each its own latch_policy" if other
    end
  end
end
