# frozen_string_literal: true

module Pglatch
  # Calls the gate's functions for one key, on behalf of one request.
  class Gate
    CLAIM = "SELECT compare, attempt, retry_after, needs_pass, known_device, message " \
            "FROM latch.claim_login_attempt($1, $2, $3, $4)"

    def initialize(key, policy, visit)
      @key = key
      @policy = policy
      @visit = visit
    end

    # Yields this request's attempt with the secret, claiming it if it is new. Under siege, signed_in is asked whether
    # the person has a session already, which no siege refuses.
    def attempt(secret, signed_in: nil)
      token = @visit.cookie.token_for(@key)
      # A known device has a budget of its own, so it does not wait behind strangers.
      TURNS.take([@policy, @key, token]) do
        yield attempts[secret] ||= claim_through_siege(token, signed_in)
      end
    end

    # Counts a request for mail, which is never cleared.
    def request_mail = attempts[:mail] ||= claim(nil)

    # This request's attempt that had the right secret, if any.
    def success = attempts.values.find(&:cleared?)

    # This request's attempt with the secret, if it was refused or wrong.
    def failure(secret) = attempts[secret]&.then { |attempt| attempt unless attempt.cleared? }

    # A client that shows no sign of being a browser may drop the cookie, so its token must evict no browser's.
    def remember_device
      return unless @visit.takes_token?

      token = call(@visit.browser? ? "remember_device" : "offer_device")
      @visit.cookie.add(@key, token) if token
    end

    def reset
      attempts.clear
      call("reset_login")
    end

    private

    def attempts = @visit.attempts[[@policy, @key]] ||= {}

    def claim(token) = Attempt.new(DATABASE.row(CLAIM, @key, @visit.address, token, @policy))

    def claim_through_siege(token, signed_in)
      first = claim(token)
      besieged = first.needs_pass? && first.retry_after
      besieged && (signed_in&.call || @visit.solved_captcha?) ? claim(call("issue_pass")) : first
    end

    def call(function) = DATABASE.value("SELECT latch.#{function}($1, $2)", @key, @policy)
  end
end
