# frozen_string_literal: true

require "rails"
require "devise"

require_relative "pglatch/errors"
require_relative "pglatch/settings"
require_relative "pglatch/accounts"
require_relative "pglatch/address"
require_relative "pglatch/current_password"
require_relative "pglatch/database"
require_relative "pglatch/device_cookie"
require_relative "pglatch/gate"
require_relative "pglatch/middleware"
require_relative "pglatch/railtie"
require_relative "pglatch/recovery"
require_relative "pglatch/strategy"
require_relative "pglatch/text"
require_relative "pglatch/turns"
require_relative "pglatch/visit"

# Latch for Devise. The rules are SQL functions in the schema latch, and this gem only calls them.
module Pglatch
  DATABASE = Database.new
  TURNS = Turns.new
end

Devise.add_module :latchable, model: "devise/models/latchable"
Devise::Strategies::DatabaseAuthenticatable.prepend Pglatch::Strategy
