# frozen_string_literal: true

module Pglatch
  # Gates a model that uses has_secure_password.
  module SecurePassword
    extend ActiveSupport::Concern
    include Model

    LOGIN_COLUMNS = %w[email_address email username login].freeze

    # The names of a model's secrets, such as password.
    def self.secrets_of(model)
      model.ancestors.grep(ActiveModel::SecurePassword::InstanceMethodsOnActivation)
           .flat_map(&:instance_methods).filter_map { |name| name[/\Aauthenticate_(.+)/, 1] }
    end

    # Gives every Active Record model the line that adopts Latch.
    module Macro
      def latchable(policy: nil, key: nil)
        secrets = SecurePassword.secrets_of(self)
        raise Misconfigured, "#{self}: put `latchable` after `has_secure_password`" if secrets.empty?

        # A Devise model keeps its settings and its sign-in, and gains only the gates.
        include SecurePassword unless include?(Model)
        define_singleton_method(:latch_policy) { policy } if policy
        define_singleton_method(:latch_key) { key } if key
        secrets.each { |secret| latch_gate(:"authenticate_#{secret}", "#{secret}_digest") }
        latch_gate(:authenticate, "password_digest") if secrets.include?("password")
      end
    end

    # The model's class methods.
    module ClassMethods
      def latch_policy = Pglatch.policy

      def latch_key = Pglatch.key

      def latch_find(conditions) = find_by(conditions)

      # A column that is not unique, such as an email within a tenant, would give two accounts one budget.
      def latch_login_columns
        indexes = connection_pool.with_connection { |connection| connection.schema_cache.indexes(table_name) }
        unique = indexes.select { |index| index.unique && !index.where }.map(&:columns)
        LOGIN_COLUMNS.select { |name| unique.include?([name]) }.first(1)
      end

      def latch_login_field = (latch_login_columns.first || (LOGIN_COLUMNS & column_names).first).to_s

      def latch_spend_dummy_hash(password)
        new(password:)
        nil
      end

      # Rails still finds and compares, and spends its own dummy hash if there is no account.
      def authenticate_by(attributes)
        given = attributes.to_h.symbolize_keys
        conditions = given.reject { |name, _| !has_attribute?(name) && has_attribute?("#{name}_digest") }
        return super unless Visit.gated? && conditions.any? && !Text.of(given[:password]).empty?

        SignIn.new(self, conditions, given[:password], Visit.current).run { super }.account
      end
    end

    def latch_password?(password) = authenticate_password(password) ? true : false

    def latch_sign_in_controllers = ["sessions"]

    def latch_signed_in?(env) = latch_session_key(env) == Keys.own(self)

    private

    # Rails compares password_challenge with the stored hash in a validation, which is shown only a right one.
    def run_validations!
      challenge = try(:password_challenge)
      return super if challenge.nil? || !Visit.gated? || !persisted? || latch_right_challenge?(challenge)

      begin
        self.password_challenge = nil
        super
      ensure
        self.password_challenge = challenge
      end
      errors.add(:password_challenge)
      false
    end

    def latch_right_challenge?(challenge)
      password = Text.of(challenge)
      !password.empty? && latch_accounts.confirming(self) do
        stored = latch_accounts.read { self.class.unscoped.find(id) }
        latch_accounts.right_password?(stored, "password_digest", password) { |row| row.latch_password?(password) }
      end
    end
  end
end
