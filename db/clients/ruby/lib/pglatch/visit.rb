# frozen_string_literal: true

require "concurrent"

module Pglatch
  # What the gate needs to know of one request, and what it has to add to the response.
  class Visit
    BROWSER_HEADERS = %w[HTTP_COOKIE HTTP_ORIGIN HTTP_SEC_FETCH_SITE].freeze
    PROXY_WARNING = Concurrent::AtomicBoolean.new # True once this process has logged it.

    # Carries the request to the models, to which Rails does not pass it.
    class Current < ActiveSupport::CurrentAttributes
      attribute :env
    end

    def self.of(env) = env["pglatch.visit"] ||= new(env)

    # Outside a request, as in a job or the console, there is no address and no cookie.
    def self.current = of(Current.env || {})

    # A comparison is gated in a request, and wherever the app has asked for the gate by name.
    def self.gated? = Pglatch.enabled && !Current.env.nil?

    # Yields the request's visit, or outside a request one that lasts for the block.
    def self.during = Current.set(env: Current.env || {}) { yield current }

    attr_reader :env,
                :attempts,     # By policy and key, and then by secret.
                :sign_ins,     # What Devise's strategies were given, by scope.
                :signed_in,    # The own keys of accounts whose forms ask for the password again.
                :passed_codes, # The own keys of accounts whose one-time code was right.
                :arrivals      # Accounts that may have signed in.

    def initialize(env)
      @env = env
      @attempts = {}
      @sign_ins = {}
      @signed_in = []
      @passed_codes = []
      @arrivals = []
      @takes_token = env.key?("REQUEST_METHOD")
      @comparing_code = false
    end

    def address
      doubt = Address.doubt(@env, Pglatch.trusted_proxies)
      if doubt && PROXY_WARNING.make_true
        Rails.logger.error("Latch ignored #{doubt}. Everyone behind a proxy shares its quota until the proxy sets " \
                           "X-Forwarded-For and is in Pglatch.trusted_proxies (latch_trusted_proxies in Devise.setup).")
      end
      Address.of(@env, Pglatch.trusted_proxies)
    end

    def cookie = @cookie ||= DeviceCookie.new(@env["HTTP_COOKIE"])

    def browser? = BROWSER_HEADERS.any? { |header| @env.key?(header) }

    def takes_token? = @takes_token

    # For a client that would keep no cookie, such as one that signs in by its Authorization header.
    def refuse_token
      @takes_token = false
    end

    def comparing_code? = @comparing_code

    def comparing_code
      @comparing_code = true
      yield
    ensure
      @comparing_code = false
    end

    # Devices are given when the app has answered, since a second factor may follow the password in one request.
    def welcome_arrivals
      @arrivals.uniq.each do |account|
        next if !account.persisted? || account.try(:active_for_authentication?) == false

        Accounts.new(account.class, self).welcome(account)
      end
    end

    def solved_captcha?
      hook = Pglatch.captcha
      return false unless hook && @env.key?("REQUEST_METHOD")

      hook.call(ActionDispatch::Request.new(@env)) ? true : false
    end

    # Keeps a refused sign-in's wait for the middleware, and tells the app's view what to say and show.
    def refuse_sign_in(verdict)
      @sign_in_wait = verdict.retry_after
      @env["pglatch.message"] = verdict.message
      @env["pglatch.needs_pass"] = verdict.needs_pass
    end

    # Keeps the wait of a refused change form or reset request.
    def refuse_form(retry_after)
      @form_wait = retry_after
    end

    # Warden tries its strategies on pages that need no sign-in too, and sets warden.options only when it has answered
    # for a failure. Those other pages keep their status, and so does a redirect.
    def finish(status, headers)
      @cookie&.write(headers)
      wait = @form_wait || (@sign_in_wait if @sign_ins.empty? || @env.key?("warden.options"))
      return status if wait.nil? || (300..399).cover?(status)

      headers["retry-after"] = wait.to_s
      429
    end
  end
end
