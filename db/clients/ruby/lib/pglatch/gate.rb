# frozen_string_literal: true

module Pglatch
  # The outcome of a check. Without an account it is a refusal, and the message is the policy's words for that.
  Verdict = Struct.new(:account, :message, :retry_after, :needs_pass, :known_device, keyword_init: true)

  # Calls the gate's functions for one key, on behalf of one request.
  class Gate
    CLAIM = "SELECT compare, attempt, retry_after, needs_pass, known_device, message " \
            "FROM latch.claim_login_attempt($1, $2, $3, $4)"

    def initialize(key, policy, visit)
      @key = key
      @policy = policy
      @visit = visit
    end

    # Claims an attempt, and clears it if the block returns an account. The block is told whether it may read the
    # stored hash; if not, it spends a dummy. It does not run at all for a refusal that the client may know of.
    def check(signed_in:)
      token = @visit.cookie.token_for(@key)
      # A known device has a budget of its own, so it does not wait behind strangers.
      TURNS.take([@policy, @key, token]) do
        claim = claim_through_siege(token, signed_in)
        account = yield claim["compare"] if claim["compare"] || !claim["retry_after"]
        verdict(claim, (account if account && claim["compare"] && clear(claim)))
      end
    end

    # Counts a request for mail, which is never cleared.
    def claim(token = nil) = DATABASE.row(CLAIM, @key, @visit.address, token, @policy)

    # A client that shows no sign of being a browser may drop the cookie, so its token must evict no browser's.
    def remember_device
      return unless @visit.takes_token?

      token = call(@visit.browser? ? "remember_device" : "offer_device")
      @visit.cookie.add(@key, token) if token
    end

    def reset = call("reset_login")

    private

    def claim_through_siege(token, signed_in)
      first = claim(token)
      besieged = first["needs_pass"] && first["retry_after"] && !first["compare"]
      besieged && (signed_in || @visit.solved_captcha?) ? claim(call("issue_pass")) : first
    end

    def clear(claim) = DATABASE.value("SELECT latch.clear_login_attempt($1)", claim["attempt"])

    def call(function) = DATABASE.value("SELECT latch.#{function}($1, $2)", @key, @policy)

    def verdict(claim, account)
      Verdict.new(account:, **claim.slice("message", "retry_after", "needs_pass", "known_device").symbolize_keys)
    end
  end
end
