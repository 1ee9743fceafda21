# frozen_string_literal: true

module Pglatch
  # Calls the gate's functions for one key, on behalf of one request.
  class Gate
    CLAIM = "SELECT compare, attempt, latched, retry_after, needs_pass, known_device, message " \
            "FROM latch.claim_login_attempt($1, $2, $3, $4)"

    attr_reader :key, :policy

    def initialize(key, policy, visit)
      @key = key
      @policy = policy
      @visit = visit
    end

    # Yields this request's attempt with the secret, claiming it if it is new. Under siege, signed_in is asked whether
    # the person has a session already, which no siege refuses.
    def attempt(secret, signed_in: nil)
      token = @visit.redeemed[[@policy, @key]] || @visit.cookie.token_for(@key)
      # A known device has a budget of its own, so it does not wait behind strangers.
      TURNS.take([@policy, @key, token]) do
        yield attempts[secret] ||= claim_through_siege(token, signed_in)
      end
    end

    # Counts a request for mail, which is never cleared.
    def request_mail = attempts[:mail] ||= Attempt.new(claim(nil))

    # This request's attempt that had the right secret, if any.
    def success = attempts.values.find(&:cleared?)

    # This request's attempt with the secret, if it was refused or wrong.
    def failure(secret) = attempts[secret]&.then { |attempt| attempt unless attempt.cleared? }

    # Spends a mailed code, once in a request. Returns the device token, or nil for a wrong code.
    def redeem(code)
      @visit.redeemed.fetch([@policy, @key]) do
        admit(DATABASE.value("SELECT latch.redeem_code($1, $2, $3, $4)", @key, code, @visit.trusted_address, @policy))
      end
    end

    # Takes the token that a code has earned.
    def admit(token)
      keep(token)
      @visit.redeemed[[@policy, @key]] = token
    end

    def redeemed? = !@visit.redeemed[[@policy, @key]].nil?

    def keep(token)
      @visit.cookie.add(@key, token) if token && @visit.takes_token?
    end

    # A client that shows no sign of being a browser may drop the cookie, so its token must evict no browser's.
    def remember_device
      keep(call(@visit.browser? ? "remember_device" : "offer_device")) if @visit.takes_token?
    end

    # Remembers a browser whose session is from before the gem, unless devices have been revoked since.
    def adopt_session = keep(call("adopt_session"))

    def waive = DATABASE.value("SELECT latch.waive_confirmation($1, '1 day', $2)", @key, @policy)

    def reset
      attempts.clear
      @visit.redeemed[[@policy, @key]] = nil
      call("reset_login")
    end

    private

    def attempts = @visit.attempts[[@policy, @key]] ||= {}

    def claim(token) = DATABASE.row(CLAIM, @key, @visit.address, token, @policy)

    # A pass is good for one try, so after a typo the page must still show its CAPTCHA.
    def claim_through_siege(token, signed_in)
      first = Attempt.new(claim(token))
      return first unless first.needs_pass? && first.retry_after && (signed_in&.call || @visit.solved_captcha?)

      Attempt.new(claim(call("issue_pass")).merge("needs_pass" => true))
    end

    def call(function) = DATABASE.value("SELECT latch.#{function}($1, $2)", @key, @policy)
  end
end
