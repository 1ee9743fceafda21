# frozen_string_literal: true

module Pglatch
  # Adds the middleware, and checks the schema when a server starts. Tasks such as db:create start without the check.
  class Railtie < Rails::Railtie
    config.app_middleware.insert_before Warden::Manager, Middleware

    server do
      DATABASE.check! if Devise.latch_enabled
    rescue Misconfigured
      raise
    rescue Unavailable => e
      # The database may come back, and until then every sign-in is refused.
      Rails.logger.error("Latch could not check its schema: #{e.message.inspect}")
    end
  end
end
