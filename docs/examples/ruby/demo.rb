# frozen_string_literal: true

# A small Rails app, around latch.rb.
ENV["DATABASE_URL"] = "postgresql:///#{ENV.fetch("PGDATABASE")}?pool=20"

require "rails"
require "active_record/railtie"
require "action_controller/railtie"
require "devise"
require "webrick"

Devise.setup do |config|
  require "devise/orm/active_record"
  config.case_insensitive_keys = config.strip_whitespace_keys = [:email]
  config.navigational_formats = []
  config.stretches = 8
end

class Demo < Rails::Application
  config.load_defaults 6.1
  config.root = __dir__
  config.eager_load = false
  config.cache_classes = true
  config.cache_store = :null_store
  config.logger = Logger.new($stderr)
  config.log_level = :error
  config.action_dispatch.always_write_cookie = true # A Secure cookie, though the demo has no TLS.
  secrets.secret_key_base = config.secret_key_base = SecureRandom.hex(32)
  config.after_initialize { require_relative "user" }
  config.paths["config/routes.rb"] = "routes.rb"
end
Demo.initialize!

module LoggingEncryptor
  def compare(model, hash, password)
    $stderr.write("compared with the #{model.exists?(encrypted_password: hash) ? "stored" : "dummy"} hash\n")
    super
  end
end
Devise::Encryptor.singleton_class.prepend(LoggingEncryptor)

class SessionsController < ActionController::Base
  skip_forgery_protection
  rescue_from(ActionController::ParameterMissing) { |error| render plain: error.message, status: 400 }

  before_action do
    params.require(:user).require(%i[email password])
    request.env["devise.allow_params_authentication"] = true
    @user = request.env["warden"].authenticate!(scope: :user, store: false)
  end

  def create = render(plain: "Signed in.")

  def update
    @user.update!(password: params.require(:new_password))
    render plain: "Changed."
  end
end

ActiveRecord::Base.connection.create_table(:users, if_not_exists: true) { |t| t.string :email, :encrypted_password }
User.create!(email: "ada@example.com", password: "correct horse battery staple") if User.none?

Rack::Handler::WEBrick.run(Rails.application, Host: "127.0.0.1", Port: ENV.fetch("PORT", 8000), AccessLog: []) do |server|
  warn "http://127.0.0.1:#{server[:Port]}"
end
