# frozen_string_literal: true

# A Rails sign-in under Puma, guarded by Devise's lockable.
# Each comparison that could sign in adds a byte to the file at COMPARISONS.
# PEOPLE adds that many accounts, and makes the hash cheap.
PEOPLE = ENV.fetch("PEOPLE", 0).to_i
ENV["DATABASE_URL"] = "postgresql:///#{ENV.fetch("PGDATABASE")}"

require "rails"
require "active_record/railtie"
require "action_controller/railtie"
require "devise"
require "devise/version"

Devise.setup do |config|
  require "devise/orm/active_record"
  config.navigational_formats = []
  config.maximum_attempts = 5
  config.unlock_strategy = :time
  config.stretches = 4 if PEOPLE.positive?
end

class Burst < Rails::Application
  config.load_defaults 6.1
  config.root = Dir.pwd
  config.eager_load = false
  config.cache_classes = true
  config.cache_store = :null_store
  config.logger = Logger.new($stderr)
  config.log_level = :error
  secrets.secret_key_base = config.secret_key_base = SecureRandom.hex(32)
end
Burst.initialize!

class User < ActiveRecord::Base
  devise :database_authenticatable, :lockable

  # Devise hashes for a locked account too, but then ignores the result.
  def valid_password?(password)
    File.write(ENV.fetch("COMPARISONS"), ".", mode: "a") unless access_locked?
    super
  end
end

class SessionsController < ActionController::Base
  skip_forgery_protection

  def create
    request.env["devise.allow_params_authentication"] = true
    request.env["warden"].authenticate!(:database_authenticatable, scope: :user, store: false)
    head :ok
  end

  def versions = render(plain: "Devise #{Devise::VERSION}, Rails #{Rails.version}, Puma #{Puma::Const::VERSION}")
end

Rails.application.routes.draw do
  devise_for :users, skip: :all
  post "login", to: "sessions#create"
  get "versions", to: "sessions#versions"
end

ActiveRecord::Base.connection.create_table(:users, if_not_exists: true) do |table|
  table.string :email, :encrypted_password
  table.integer :failed_attempts, default: 0, null: false
  table.datetime :locked_at
  table.index :email
end
User.create!(email: "ada@example.com", password: ENV.fetch("RIGHT_PASSWORD")) if User.none?
if PEOPLE.positive?
  encrypted_password = User.first.encrypted_password
  User.insert_all(Array.new(PEOPLE) { |n| { email: "person#{n}@example.com", encrypted_password: encrypted_password } })
end

run Rails.application
