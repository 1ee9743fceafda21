# frozen_string_literal: true

require_relative "client"

module Pglatch
  # What the gate needs to know of one request, and what it has to add to the response.
  class Visit
    include Client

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
    def self.during
      return yield current if Current.env

      Current.set(env: {}) do
        yield current
      ensure
        current.close
      end
    end

    attr_reader :env,
                :attempts,        # By policy and key, and then by secret.
                :email_keys,      # The gate's answers to key_for_email, by its arguments.
                :signed_in,       # The own keys of accounts that have a session, or whose forms ask for the password.
                :matched_hash,    # Accounts whose stored hash, and not a directory, accepted a password.
                :awaiting_factor, # The PasswordCheck of each account whose second factor is expected.
                :passed_codes,    # The own keys of accounts whose one-time code was right.
                :arrivals,        # Accounts that may have signed in, and how: :sign_in or :old_session.
                :redeemed,        # The tokens that mailed codes have earned, by policy and key.
                :afterwards,      # What to call when the app has answered.
                :strategy,        # The strategy of Devise's that is checking a password now.
                :path,            # As it came, since routers rewrite it.
                :offer            # What the link "Mail me a code" carries, if the page is to have one.
    attr_accessor :pending,       # The sign-in that has just been stopped for a code.
                  :resumed        # The sign-in that this request repeats after its code.
    attr_writer :mailed_code

    def initialize(env)
      @env = env
      @attempts = {}
      @email_keys = {}
      @signed_in = []
      @matched_hash = []
      @awaiting_factor = {}
      @passed_codes = []
      @arrivals = {}
      @redeemed = {}
      @afterwards = []
      @path = env["PATH_INFO"].to_s.dup
      @takes_token = request?
      @comparing_code = @tried_strategy = false
    end

    def tried_strategy? = @tried_strategy

    def running(strategy)
      @strategy = strategy
      @tried_strategy = true
      yield
    ensure
      @strategy = nil
    end

    def passed_code?(account) = @passed_codes.include?(Keys.own(account))

    # The page is to be changed, so it must come whole and uncompressed.
    def offer=(offer)
      %w[HTTP_ACCEPT_ENCODING HTTP_IF_NONE_MATCH HTTP_IF_MODIFIED_SINCE].each { |name| @env.delete(name) } if offer
      @offer = offer
    end

    def cookie = @cookie ||= DeviceCookie.new(@env["HTTP_COOKIE"])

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
      @arrivals.each do |account, how|
        accounts = Accounts.new(account.class, self)
        accounts.welcome(account, how) if account.persisted? && !accounts.inactive?(account)
      end
    end

    def close = @afterwards.shift(@afterwards.size).each(&:call)

    # Keeps a refused sign-in's wait for the middleware, and tells the app's view what to say and show.
    def refuse_sign_in(verdict, offer)
      self.offer = offer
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
      wait = @form_wait || (@sign_in_wait if !tried_strategy? || @env.key?("warden.options"))
      return status if wait.nil? || (300..399).cover?(status)

      headers["retry-after"] = wait.to_s
      429
    end
  end
end
