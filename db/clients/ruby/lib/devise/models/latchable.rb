# frozen_string_literal: true

module Devise
  module Models
    # Gates a Devise model.
    module Latchable
      extend ActiveSupport::Concern
      include Pglatch::Model

      included do
        # Prepended, so that the order of the model's Devise modules does not matter.
        latch_gate :valid_password?, "encrypted_password"
        prepend Pglatch::CurrentPassword, Pglatch::Recovery::Mail
        singleton_class.prepend Pglatch::Recovery
      end

      # Devise extends the model with these.
      module ClassMethods
        Devise::Models.config(self, :latch_key, :latch_policy)

        # HTTP Basic delivers bytes, which the app's finder may not accept.
        def latch_find(conditions)
          conditions = conditions.to_h.symbolize_keys.transform_values { |value| Pglatch::Text.of(value) }
          return find_for_authentication(conditions) unless respond_to?(:find_for_database_authentication)

          find_for_database_authentication(conditions)
        end

        # The email stands in for a virtual attribute, such as a login that is a username or an email.
        def latch_login_columns
          names = [authentication_keys, request_keys].flat_map { |keys| keys.try(:keys) || keys }
          names.all? { |name| has_attribute?(name) } ? names : [:email]
        end

        def latch_login_field = (authentication_keys.try(:keys) || authentication_keys).first.to_s

        # A salt padded to a hash's length costs the same to compare.
        def latch_spend_dummy_hash(password)
          return unless respond_to?(:stretches) # A model that only a directory signs in has no hashes.

          Devise::Encryptor.compare(self, BCrypt::Engine.generate_salt(stretches).ljust(60, "."), password)
          nil
        end
      end

      def latch_password?(password) = valid_password?(password).present?

      def latch_sign_in_controllers
        Devise.mappings.values.select { |mapping| is_a?(mapping.to) }.map { |mapping| mapping.controllers[:sessions] }
      end

      # The session is read directly, since asking Warden for the user would run or skip the app's hooks.
      def latch_signed_in?(env)
        sessions = env["warden"]&.session_serializer
        !sessions.nil? && Devise.mappings.any? { |scope, mapping| is_a?(mapping.to) && sessions.fetch(scope) == self }
      end
    end
  end
end
