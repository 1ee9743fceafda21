# frozen_string_literal: true

module Pglatch
  # Gates devise-two-factor. One field takes both kinds of code and each strategy tries it, so a code is compared and
  # counted only as the kind that it is shaped like.
  module TwoFactor
    # Marks the gem's strategies.
    module Strategy
      def latch_asks_code? = true
    end

    # Codes from an authenticator app.
    module Totp
      def validate_and_consume_otp!(code, options = {})
        return super if !TwoFactor.gates?(self) || TwoFactor.enrolling?(self, options)

        (TwoFactor.totp?(self, code) && latch_code { super }) || false
      end
    end

    # Backup codes.
    module Backup
      def invalidate_otp_backup_code!(code)
        return super unless TwoFactor.gates?(self)
        return false if Text.of(code).empty? || otp_backup_codes.blank?
        return false if TwoFactor.totp?(self, code) && self.class.otp_backup_code_length > otp.digits

        latch_code(policy: "recovery") { super } || false
      end
    end

    def self.gates?(account) = Visit.gated? && account.is_a?(Model) && account.persisted?

    # Whoever enrols a secret knows its codes, so they must not clear the failures at the stored one. They are counted
    # where ROTP compares them, by the new secret's hash.
    def self.enrolling?(account, options)
      account.changed.any?(/otp_secret/) || ![nil, account.otp_secret].include?(options[:otp_secret])
    end

    def self.totp?(account, code)
      account.respond_to?(:otp) && Text.of(code).gsub(/\s/, "").match?(/\A\d{#{account.otp.digits}}\z/)
    end

    def self.install
      return unless defined?(Devise::Strategies::TwoFactorAuthenticatable)

      Devise::Models::TwoFactorAuthenticatable.prepend(Totp)
      Devise::Models::TwoFactorBackupable.prepend(Backup)
      Devise::Strategies::TwoFactorAuthenticatable.prepend(PasswordFirst, Strategy)
      Devise::Strategies::TwoFactorBackupable.prepend(PasswordFirst, Strategy)
    end
  end
end
