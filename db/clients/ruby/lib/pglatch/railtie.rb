# frozen_string_literal: true

module Pglatch
  # Adds the middleware, the views and their words, and checks the app and the schema when a server starts. Tasks such
  # as db:create start without the checks.
  class Railtie < Rails::Engine
    config.app_middleware.insert_after ActionDispatch::Callbacks, Middleware
    config.action_dispatch.rescue_responses["Pglatch::CodeRequired"] = :forbidden # For the status in the log.

    ActiveSupport.on_load(:active_record) { extend SecurePassword::Macro }

    # By now every gem is loaded, whatever the Gemfile's order.
    config.after_initialize do
      OneTimeCode.install
      TwoFactor.install if defined?(TwoFactor)
      at_exit { Notices.drain(5) }
    end

    server do
      next unless Pglatch.enabled

      Coverage.check!
      DATABASE.check!
    rescue Misconfigured
      raise
    rescue Unavailable => e
      # The database may come back, and until then every sign-in is refused.
      Rails.logger.error("Latch could not check its schema: #{e.message.inspect}")
    end
  end
end
