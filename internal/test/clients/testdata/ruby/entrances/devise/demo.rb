# frozen_string_literal: true

# A Devise app with a directory of its own. TWO_FACTOR adds devise-two-factor, in paranoid mode.
require "rails"
require "devise"
require_relative "../host"

TWO_FACTOR = ENV.key?("TWO_FACTOR")
OTP_SECRET = "JBSWY3DPEHPK3PXPJBSWY3DPEHPK3PXP"
require "devise-two-factor" if TWO_FACTOR

# Stands for LDAP: it knows a password for someone who has no row until they first sign in.
class Directory < Devise::Strategies::Authenticatable
  def authenticate!
    return unless authentication_hash[:login] == "lin"

    $stderr.write("compared a password\n")
    success!(User.find_or_create_by!(email: "lin@directory.example")) if password == RIGHT
  end
end

Devise.setup do |config|
  require "devise/orm/active_record"
  config.stretches = 4
  config.paranoid = TWO_FACTOR
  config.authentication_keys = [:login]
  config.warden do |warden|
    warden.failure_app = ShopController.action(:refuse)
    warden.strategies.add(:directory, Directory)
    warden.default_strategies(scope: :user).push(:directory)
  end
end

# Signs in by username or email.
class User < ActiveRecord::Base
  if TWO_FACTOR
    devise :two_factor_authenticatable, :two_factor_backupable, otp_secret_encryption_key: "k" * 32
  else
    devise :database_authenticatable
  end
  devise :recoverable, :latchable

  def self.find_for_database_authentication(conditions)
    find_by(":login IN (email, username)", login: conditions[:login].downcase)
  end

  def self.stored_salt?(salt) = exists?(["starts_with(encrypted_password, ?)", salt])

  def send_devise_notification(*) = $stderr.write("mailed a reset link\n")
end

# Devise's strategies, and the ways in which an app goes round them.
class ShopController < ActionController::Base
  def login
    request.env["devise.allow_params_authentication"] = true
    warden.authenticate!(scope: :user)
    head :ok
  end

  def own
    return head :unauthorized unless user&.valid_password?(params[:user][:password])

    sign_in(user) unless user.otp_required_for_login
    head :ok
  end

  def token = head(user.valid_password?(params[:user][:password]) ? :ok : :unauthorized)

  def own_code = head(user.validate_and_consume_otp!(typed_code) && sign_in(user) ? :ok : :unauthorized)

  def enrol
    otp_secret = User.generate_otp_secret
    head(user.validate_and_consume_otp!(ROTP::TOTP.new(otp_secret).now, otp_secret:) ? :ok : :unauthorized)
  end

  def rotp = head(ROTP::TOTP.new(OTP_SECRET).verify(typed_code, drift_behind: 30) ? :ok : :unauthorized)

  def mail = user.send_reset_password_instructions.then { head :ok }

  def code = render(plain: ROTP::TOTP.new(OTP_SECRET).now)

  def backup_code = render(plain: user.generate_otp_backup_codes!.first.tap { user.save! })

  def refuse = render(plain: warden.message, status: :unauthorized)

  private

  def typed_code = params[:user][:otp_attempt]

  def user = @user ||= User.find_for_database_authentication(params[:user])
end

# A sign-in form of two steps, which asks for the code on its next page.
class TwoStepsController < ShopController
  def create = user.valid_password?(params[:user][:password]) ? render(plain: "Your code?") : head(:unauthorized)
end

# ROTP lists the acceptable times once for each code that it compares.
module CountingCodes
  def get_timecodes(...)
    $stderr.write("compared a code\n")
    super
  end

  # Time stands still, so that no wrong code of a test is ever right by chance.
  def timecode(_time) = 1
end

Shop.config.paths["config/routes.rb"] = "devise/routes.rb"
Shop.initialize!

User.connection.create_table(:users, if_not_exists: true) do |table|
  table.string :email, :username, :encrypted_password, :reset_password_token
  table.string :encrypted_otp_secret, :encrypted_otp_secret_iv, :encrypted_otp_secret_salt
  table.string :otp_backup_codes, array: true
  table.integer :consumed_timestep
  table.boolean :otp_required_for_login
  table.datetime :reset_password_sent_at, :confirmed_at
end
User.create!(email: "ada@example.com", username: "ada", password: RIGHT, confirmed_at: Time.current)
User.create!(email: "unverified@example.com", password: RIGHT)

if TWO_FACTOR
  User.create!(email: "grace@example.com", password: RIGHT, confirmed_at: Time.current,
               otp_secret: OTP_SECRET, otp_required_for_login: true)
  ROTP::TOTP.prepend(CountingCodes)
end
serve
