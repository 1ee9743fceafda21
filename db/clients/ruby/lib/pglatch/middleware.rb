# frozen_string_literal: true

module Pglatch
  # Wraps each request. It sets the device cookie, and gives the gate's refusals and errors their status.
  class Middleware
    def initialize(app)
      @app = app
    end

    def call(env)
      visit = Visit.of(env)
      status, headers, body = Visit::Current.set(env:) { @app.call(env).tap { visit.welcome_arrivals } }
      [visit.finish(status, headers), headers, body]
    rescue BadInput => e
      plain(400, e.message)
    rescue Unavailable => e
      Rails.logger.error("Latch is unavailable: #{e.message.inspect}")
      plain(503, "Passwords cannot be checked just now. Try again later.")
    end

    private

    def plain(status, text) = [status, { Rack::CONTENT_TYPE => "text/plain; charset=utf-8" }, [text]]
  end
end
