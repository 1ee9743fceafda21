# frozen_string_literal: true

module Pglatch
  # What the gate needs to know of one request, and what it has to add to the response.
  class Visit
    BROWSER_HEADERS = %w[HTTP_COOKIE HTTP_ORIGIN HTTP_SEC_FETCH_SITE].freeze

    # Carries the request to the models, to which Devise does not pass it.
    class Current < ActiveSupport::CurrentAttributes
      attribute :env
    end

    def self.of(env) = env["pglatch.visit"] ||= new(env)

    # Outside a request, as in a job or the console, there is no address and no cookie.
    def self.current = of(Current.env || {})

    # True if the request signed in by its Authorization header. Such a client would keep no token.
    attr_accessor :by_header

    def initialize(env)
      @env = env
      @by_header = false
    end

    def address = Address.of(@env, Devise.latch_trusted_proxies)

    def cookie = @cookie ||= DeviceCookie.new(@env["HTTP_COOKIE"])

    def browser? = BROWSER_HEADERS.any? { |header| @env.key?(header) }

    def takes_token? = @env.key?("REQUEST_METHOD") && !by_header

    def solved_captcha?
      hook = Devise.latch_captcha
      return false unless hook && @env.key?("REQUEST_METHOD")

      hook.call(ActionDispatch::Request.new(@env)) ? true : false
    end

    # Keeps a refused sign-in's wait for the middleware, and tells the app's view whether to show its CAPTCHA.
    def refuse_sign_in(verdict)
      @sign_in_wait = verdict.retry_after
      @env["pglatch.needs_pass"] = verdict.needs_pass
    end

    # Keeps the wait of a refused change form or reset request.
    def refuse_form(retry_after)
      @form_wait = retry_after
    end

    # Warden sets warden.options when it has answered for a failed sign-in. A page that needs no sign-in keeps its
    # own status, and so does a redirect.
    def finish(status, headers)
      @cookie&.write(headers)
      wait = @env.key?("warden.options") ? @sign_in_wait : @form_wait
      return status if wait.nil? || (300..399).cover?(status)

      headers["retry-after"] = wait.to_s
      429
    end
  end
end
