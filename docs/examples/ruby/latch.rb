# frozen_string_literal: true

# Latch for Devise. Load it once Active Record is configured, and include Latch::Model in the user model.
require "devise/strategies/database_authenticatable"
require "ipaddr"

module Latch
  COOKIE = "__Host-device"

  # A pool of its own, so that no transaction of the app's can roll a failure back.
  class Record < ActiveRecord::Base
    self.abstract_class = true
    establish_connection ActiveRecord::Base.connection_db_config.configuration_hash
  end

  # Not select_one, whose query cache would answer a second claim with the first one's grant.
  def self.call(sql, *arguments)
    Record.connection_pool.with_connection { |connection| connection.exec_query(sql, "Latch", arguments).first }
  end

  module Model
    extend ActiveSupport::Concern

    included do
      after_update_commit(if: :saved_change_to_encrypted_password?) do
        Latch.call("SELECT FROM latch.reset_login($1)", email)
      end
    end
  end

  class DatabaseAuthenticatable < Devise::Strategies::Authenticatable
    def self.dummy_hash(model)
      (@dummy_hashes ||= {})[model.name] ||= Devise::Encryptor.digest(model, SecureRandom.hex)
    end

    def authenticate!
      email = authentication_hash[:email]
      return reply(400, "Send an email and a password, without NUL.") unless text?(email) && text?(password)

      # Devise's finder ignores case, so what was typed is not the account's key.
      login = find_user&.email || email.strip.downcase
      claim = claim_attempt(login)
      return reply(429, "Too many attempts.", "Retry-After" => claim["retry_after"].to_s) if claim["retry_after"]

      user = find_user # Read again: a hash from before the claim may have been reset since.
      return fail!(:invalid) unless right_password?(claim["compare"] && user) && validate(user) { clear(claim) }

      remember_device(login) unless claim["known_device"] # With a second factor, do this after it.
      remember_me(user)
      user.after_database_authentication
      success!(user)
    rescue ActiveRecord::ActiveRecordError => e
      Rails.logger.error("sign-in failed: #{e.message}")
      reply(503, "Try again later.")
    end

    private

    def find_user = mapping.to.uncached { mapping.to.find_for_database_authentication(authentication_hash) }

    def claim_attempt(login)
      device = cookies[COOKIE]
      Latch.call("SELECT compare, attempt, retry_after, known_device FROM latch.claim_login_attempt($1, $2, $3)",
                 login, address, (device if text?(device)))
    end

    # Not remote_ip, which believes X-Forwarded-For from any peer. inet takes no "unknown" or IPv6 zone.
    def address
      IPAddr.new(request.ip.split("%").first).to_s
    rescue IPAddr::InvalidAddressError
      request.remote_addr
    end

    def right_password?(user)
      return user.valid_password?(password) if user && user.encrypted_password.present?

      Devise::Encryptor.compare(mapping.to, self.class.dummy_hash(mapping.to), password)
      false
    end

    def clear(claim) = Latch.call("SELECT latch.clear_login_attempt($1) AS cleared", claim["attempt"])["cleared"]

    def remember_device(login)
      token = Latch.call("SELECT latch.remember_device($1) AS token", login)["token"]
      cookies[COOKIE] = { value: token, expires: 180.days, secure: true, httponly: true, same_site: :lax } if token
    end

    def text?(value) = value.is_a?(String) && value.valid_encoding? && !value.empty? && !value.include?("\0")

    def reply(status, text, headers = {}) = custom!([status, { "Content-Type" => "text/plain", **headers }, [text]])
  end
end

# It takes the stock strategy's place, so no password can go round it.
Warden::Strategies.add(:database_authenticatable, Latch::DatabaseAuthenticatable)
