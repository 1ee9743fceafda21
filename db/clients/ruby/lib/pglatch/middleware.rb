# frozen_string_literal: true

module Pglatch
  # Wraps each request. It serves the pages for a code, sets the device cookie, and gives the gate's refusals and
  # errors their status.
  class Middleware
    def initialize(app)
      @app = app
    end

    def call(env)
      visit = Visit.of(env)
      status, headers, body = Visit::Current.set(env:) { answer(visit) }
      [visit.finish(status, headers), headers, body]
    rescue BadInput => e
      plain(visit, 400, e.message)
    rescue Unavailable => e
      Rails.logger.error("Latch is unavailable: #{e.message.inspect}")
      plain(visit, 503, "Passwords cannot be checked just now. Try again later.")
    ensure
      visit&.close
    end

    private

    def answer(visit)
      return run_app(visit) unless Pglatch.enabled && Pages.serves?(visit.path)

      Pages.new(visit).call { run_app(visit) }
    end

    # An app that rescues every error may answer for CodeRequired itself, and that answer is dropped.
    def run_app(visit)
      visit.offer = Offer.carried(visit)
      status, headers, body = response = @app.call(visit.env)
      body.try(:close).then { raise CodeRequired } if visit.pending
      visit.welcome_arrivals
      [status, headers, visit.offer ? Offer.add(visit.offer, visit.env, response) : body]
    rescue CodeRequired, ActionView::Template::Error
      raise unless visit.pending

      Pages.new(visit).demand_code(visit.pending)
    end

    # A code may have been spent before the error, so its cookie is still set.
    def plain(visit, status, text)
      headers = { Rack::CONTENT_TYPE => "text/plain; charset=utf-8" }
      visit.cookie.write(headers)
      [status, headers, [text]]
    end
  end
end
