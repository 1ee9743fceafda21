# frozen_string_literal: true

# An app on has_secure_password, with no Devise.
require_relative "../host"

# Rails 6.1 lacks authenticate_by and password_challenge. These follow what later versions document.
class ApplicationRecord < ActiveRecord::Base
  self.abstract_class = true
  attr_accessor :password_challenge

  validate if: :password_challenge do
    errors.add(:password_challenge) unless BCrypt::Password.new(password_digest_was) == password_challenge
  end

  def self.authenticate_by(attributes)
    password = attributes[:password]
    found = find_by(attributes.to_h.except(:password))
    return found.authenticate_password(password) || nil if found

    new(password:)
    nil
  end
end

# Its key is found by the unique index.
class User < ApplicationRecord
  has_secure_password
  has_secure_password :pin, validations: false
  latchable unless ENV.key?("FORGET_THE_LINE")

  def self.stored_salt?(salt) = exists?(["? IN (left(password_digest, 29), left(pin_digest, 29))", salt])
end

# Signs in as Rails' generator does, with a further condition, and as older apps do.
class ShopController < ActionController::Base
  def login
    return head :ok if User.authenticate_by(params.permit(:email_address, :password).merge(id: [1, 2]))

    render plain: request.env["pglatch.message"], status: :unauthorized
  end

  def own = head(user&.authenticate(params[:password]) ? :ok : :unauthorized)

  def rehash = head(user.authenticate(params[:password]) && user.update(password: params[:password]) ? :ok : :forbidden)

  def rescuing
    own
  rescue StandardError
    head :internal_server_error
  end

  def redirecting = User.authenticate_by(params.permit(:email_address, :password)) ? head(:ok) : redirect_to("/form")

  def form = render(html: '<form><input type="password"></form>'.html_safe)

  def pin = head(user.authenticate_pin(params[:password]) ? :ok : :unauthorized)

  def change = head(user.update(password_challenge: params[:password], password: "another one") ? :ok : :unauthorized)

  def mail
    $stderr.write("mailed a reset link\n") if user.latch_may_mail?
    head :ok
  end

  private

  def user = @user ||= User.find_by(email_address: params[:email_address])
end

Shop.initialize!
Shop.routes.draw do
  %w[login own rehash rescuing redirecting pin change mail].each { |action| post action, controller: :shop, action: }
  get "form", to: "shop#form"
end
abort "Devise was loaded" if defined?(Devise)

User.connection.create_table(:users, if_not_exists: true) do |table|
  table.string :email_address, index: { unique: true }
  table.string :password_digest, :pin_digest, :otp_secret
end
User.create_with(password: RIGHT, pin: "4711").find_or_create_by!(email_address: "ada@example.com")
User.create_with(password: RIGHT, otp_secret: "A").find_or_create_by!(email_address: "grace@example.com")
serve
