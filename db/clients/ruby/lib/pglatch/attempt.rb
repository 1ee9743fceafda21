# frozen_string_literal: true

module Pglatch
  # One claim. It serves every check of the same secret at the same key in a request.
  class Attempt
    SHIPPED_WORDS = /\AInvalid email or password\./
    FINISH = "SELECT outcome, code, device_token FROM latch.finish_login_attempt($1, $2, $3, $4, $5)"

    def initialize(claim)
      @claim = claim
      @results = {}
      @cleared = nil
    end

    def id = @claim["attempt"]

    def granted? = @claim["compare"]

    def latched? = @claim["latched"]

    # The wait of a refusal that the client may know of. Any other refusal must look like a wrong secret.
    def retry_after = (@claim["retry_after"] unless granted?)

    def needs_pass? = @claim["needs_pass"]

    def known_device? = @claim["known_device"]

    # True if the secret was right, and no mailed code is due.
    def cleared? = @cleared == true

    # The policy's words, naming the fields that the form has. An operator's own words are left as they are.
    def message(fields = "email or password") = @claim["message"].sub(SHIPPED_WORDS) { "Invalid #{fields}." }

    # Runs a comparison once, however many libraries ask for it.
    def once(subject) = @results.fetch(subject) { @results[subject] = yield }

    # Reports a right secret that is no sign-in. It counts only if this returns true.
    def clear
      @cleared = granted? && DATABASE.value("SELECT latch.clear_login_attempt($1)", id) if @cleared.nil?
      cleared?
    end

    # Reports a sign-in's right password, and returns the gate's decision.
    def finish(address, can_mail:, second_step:, keeps_cookies:)
      row = DATABASE.row(FINISH, id, address, can_mail.to_s, second_step.to_s, keeps_cookies.to_s)
      @cleared = %w[signed_in second_step].include?(row["outcome"])
      row
    end
  end
end
