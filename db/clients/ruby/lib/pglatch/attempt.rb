# frozen_string_literal: true

module Pglatch
  # One claim. It serves every check of the same secret at the same key in a request.
  class Attempt
    SHIPPED_WORDS = /\AInvalid email or password\./

    def initialize(claim)
      @claim = claim
      @results = {}
      @cleared = nil
    end

    def granted? = @claim["compare"]

    # The wait of a refusal that the client may know of. Any other refusal must look like a wrong secret.
    def retry_after = (@claim["retry_after"] unless granted?)

    def needs_pass? = @claim["needs_pass"]

    def known_device? = @claim["known_device"]

    def cleared? = @cleared == true

    # The policy's words, naming the fields that the form has. An operator's own words are left as they are.
    def message(fields = "email or password") = @claim["message"].sub(SHIPPED_WORDS) { "Invalid #{fields}." }

    # Runs a comparison once, however many libraries ask for it.
    def once(subject) = @results.fetch(subject) { @results[subject] = yield }

    # Reports a right secret, which counts only if this returns true. Every success passes through here.
    def clear
      @cleared = granted? && DATABASE.value("SELECT latch.clear_login_attempt($1)", @claim["attempt"]) if @cleared.nil?
      cleared?
    end
  end
end
