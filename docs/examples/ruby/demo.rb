# frozen_string_literal: true

# A small Rails app that uses the gem in db/clients/ruby.
$LOAD_PATH.unshift File.expand_path("../../../db/clients/ruby/lib", __dir__)
ENV["DATABASE_URL"] = "postgresql:///#{ENV.fetch("PGDATABASE")}?pool=25"

require "rails"
require "devise"
require "pglatch"
require "active_record/railtie"
require "action_controller/railtie"
require "action_mailer/railtie"
require "webrick"

Devise.setup do |config|
  require "devise/orm/active_record"
  config.http_authenticatable = true
  config.stretches = 8
  config.mailer_sender = "demo@example.com"
  config.latch_trusted_proxies = ENV.fetch("TRUSTED_PROXIES", "").split(",")
  config.latch_captcha = ->(request) { request.params[:captcha] == "solved" } # Ask your CAPTCHA's provider here.
  config.warden { |warden| warden.failure_app = DemoController.action(:refuse) }
end

# Prints each mail's code in place of sending it.
class PrintedMail
  def initialize(_settings) = nil

  def deliver!(mail) = $stderr.write("mail to #{mail.to.first}: your code is #{mail.decoded[/\w{4}-\w{4}-\w{4}/]}\n")
end

# The settings that `rails new` would spread over config/.
class Demo < Rails::Application
  config.load_defaults 6.1
  config.root = __dir__
  config.action_controller.default_protect_from_forgery = false # The demo keeps no sessions.
  config.action_mailer.delivery_method = PrintedMail
  config.eager_load = false
  config.cache_classes = true
  config.cache_store = :null_store
  config.logger = Logger.new($stderr, level: :error)
  config.log_level = :error
  secrets.secret_key_base = config.secret_key_base = SecureRandom.hex(32)
  config.paths["config/routes.rb"] = "routes.rb"
end

# :latchable is all that the model needs.
class User < ActiveRecord::Base
  devise :database_authenticatable, :recoverable, :latchable

  def send_devise_notification(*) = $stderr.write("mailed a reset link\n")
end

# Plain-text replies in place of Devise's pages.
class DemoController < ActionController::Base
  rescue_from(ActionController::ParameterMissing) { |error| render plain: error.message, status: 400 }
  param_encoding :login, :code, Encoding::BINARY # Rails would answer 400 for a code that is not UTF-8.

  def login
    params.require(:user).require(%i[email password])
    request.env["devise.allow_params_authentication"] = true
    basic
  end

  def basic
    request.env["warden"].authenticate!(scope: :user, store: false)
    render plain: "Signed in."
  end

  # The demo keeps no sessions, so it signs in again here. A real app takes the user from its session.
  def password
    email, current_password = params.require(:user).require(%i[email password])
    verdict = User.latch_authenticate({ email: }, current_password)
    changed = verdict.account&.update_with_password(current_password:, password: params.require(:new_password))
    changed ? render(plain: "Changed.") : render(plain: verdict.message, status: 401)
  end

  def code
    User.latch_mail_code(email: params.require(:user).require(:email))
    render plain: "If that account exists, a code is on its way.", status: 202
  end

  def reset
    User.send_reset_password_instructions(email: params.require(:user).require(:email))
    render plain: "If that account exists, a link is on its way."
  end

  def refuse
    advice = " Solve the CAPTCHA." if request.env["pglatch.needs_pass"]
    render plain: "#{request.env["warden"].message}#{advice}", status: 401
  end
end

# Shows which hash each attempt was compared with. A test can hold up the hash of the password "slow".
module LoggingEncryptor
  def compare(model, hash, password)
    $stderr.write("compared with the #{model.exists?(encrypted_password: hash) ? "stored" : "dummy"} hash\n")
    sleep 0.05 while password == "slow" && File.exist?(ENV.fetch("HOLD_FILE", ""))
    super
  end
end
Devise::Encryptor.singleton_class.prepend(LoggingEncryptor)

Demo.initialize!
Rails.application.load_server

User.connection.create_table(:users, if_not_exists: true) do |table|
  table.string :email, :encrypted_password, :reset_password_token
  table.datetime :reset_password_sent_at
end
%w[ada grace].each do |name|
  User.find_or_create_by!(email: "#{name}@example.com") { |user| user.password = "correct horse battery staple" }
end

options = { Host: "127.0.0.1", Port: ENV.fetch("PORT", 8000), AccessLog: [] }
Rack::Handler::WEBrick.run(Rails.application, **options) { |server| warn "http://127.0.0.1:#{server[:Port]}" }
