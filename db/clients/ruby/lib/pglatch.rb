# frozen_string_literal: true

require "concurrent"
require "rails"
require "action_controller/railtie"

require_relative "pglatch/errors"
require_relative "pglatch/settings"
require_relative "pglatch/accounts"
require_relative "pglatch/address"
require_relative "pglatch/attempt"
require_relative "pglatch/comparison"
require_relative "pglatch/coverage"
require_relative "pglatch/database"
require_relative "pglatch/device_cookie"
require_relative "pglatch/gate"
require_relative "pglatch/keys"
require_relative "pglatch/middleware"
require_relative "pglatch/model"
require_relative "pglatch/outbox"
require_relative "pglatch/notices"
require_relative "pglatch/offer"
require_relative "pglatch/one_time_code"
require_relative "pglatch/pages"
require_relative "pglatch/password_check"
require_relative "pglatch/pending"
require_relative "pglatch/replay"
require_relative "pglatch/second_step"
require_relative "pglatch/secure_password"
require_relative "pglatch/sign_in"
require_relative "pglatch/text"
require_relative "pglatch/turns"
require_relative "pglatch/visit"
require_relative "pglatch/railtie"

# Latch for Rails. The rules are SQL functions in the schema latch, and this gem only calls them.
module Pglatch
  autoload :Mailer, File.expand_path("pglatch/mailer", __dir__) # An app may have no Action Mailer.

  DATABASE = Database.new
  TURNS = Turns.new
end

# Bundler knows of Devise even if the Gemfile lists it after this gem.
require_relative "pglatch/devise" if defined?(Devise) || Gem.loaded_specs.key?("devise")
