# frozen_string_literal: true

require "digest"
require "json"

module Pglatch
  # What the pages for a code know of a visitor, which the browser carries encrypted. It is a sign-in that waits for
  # its code, or a request for a code to pass a lock or a siege. It never holds a password.
  class Pending
    LIFETIME = 15 * 60 # In seconds.

    # A sign-in whose password was right. It is bound to the account's hash, so a new password ends it.
    def self.sign_in(account, gate, visit, password)
      stand_in = SecureRandom.hex(12)
      new(model: account.class.name, policy: gate.policy, key: gate.key, id: account.id, digest: digest(account),
          compared: visit.matched_hash.include?(account), stand_in:, back: visit.back, locale: I18n.locale,
          form: (Replay.record(visit, password, stand_in) if visit.page?))
    end

    # A request for a code, before its login is typed. The conditions are the sign-in's others, such as a tenant.
    def self.offer(accounts, field = accounts.model.latch_login_field, conditions = {})
      new(model: accounts.model.name, policy: accounts.policy, field:, conditions:, back: accounts.visit.back,
          locale: I18n.locale)
    end

    # Returns nil if the text is forged or has expired.
    def self.open(text, purpose)
      json = encryptor.decrypt_and_verify(text, purpose:) if text.is_a?(String) && text.ascii_only?
      new(**JSON.parse(json, symbolize_names: true)) if json
    rescue ActiveSupport::MessageEncryptor::InvalidMessage, ArgumentError
      nil
    end

    def self.digest(account)
      stored = Comparison::PASSWORD_COLUMNS.map { |column| account.attribute_in_database(column) }
      Digest::SHA256.base64digest([Keys.own(account), Keys.login(account), account.latch_email, *stored].to_json)
    end

    def self.encryptor
      key = Rails.application.key_generator.generate_key("pglatch pending", 32)
      ActiveSupport::MessageEncryptor.new(key, cipher: "aes-256-gcm", serializer: JSON)
    end

    def initialize(**facts)
      @facts = facts
    end

    def [](name) = @facts[name]

    def with(**facts) = Pending.new(**@facts, **facts)

    def seal(purpose, lifetime = LIFETIME)
      Pending.encryptor.encrypt_and_sign(JSON.generate(@facts), purpose:, expires_in: lifetime)
    end

    def model = self[:model].constantize

    def sign_in? = @facts.key?(:digest)

    def for?(account) = Pending.digest(account) == self[:digest]

    # The repeated sign-in has this random text where the password was.
    def stand_in?(password) = password == self[:stand_in]

    # Returns the account, if there is one, and its key. A sign-in has no account once that has changed.
    def identify(visit)
      accounts = Accounts.new(model, visit)
      return accounts.identify({ **self[:conditions], self[:field].to_sym => self[:login] }) unless sign_in?

      account = accounts.read { model.unscoped.find_by(model.primary_key => self[:id]) }
      [(account if account && for?(account)), self[:key]]
    end
  end
end
