# frozen_string_literal: true

require "digest"

module Pglatch
  # Counts the comparisons of one-time codes.
  module OneTimeCode
    # Runs the block, which compares a code, only under a granted claim. Returns the block's value for a right code,
    # and otherwise nil. Each call is a new claim, and a library's inner comparison shares it.
    def self.check(key, policy, &)
      visit = Visit.current
      return yield if !Pglatch.enabled || visit.comparing_code?

      Gate.new(key, policy, visit).attempt(Object.new) do |attempt|
        result = visit.comparing_code(&) if attempt.granted?
        result if result && attempt.clear
      end
    end

    # Gates ROTP, in which Rails' second-factor libraries end. It knows no account, so it counts by the secret's hash.
    module Rotp
      def verify(*, **)
        return super unless Visit.gated?

        OneTimeCode.check("#{Keys::PREFIX}otp:#{Digest::SHA256.hexdigest(secret.to_s)[0, 32]}", "totp") { super }
      end
    end

    def self.install
      require "rotp" if Gem.loaded_specs.key?("rotp")
      [ROTP::TOTP, ROTP::HOTP].each { |kind| kind.prepend(Rotp) } if defined?(ROTP)
    end
  end
end
