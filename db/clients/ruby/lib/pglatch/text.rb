# frozen_string_literal: true

module Pglatch
  # What a person typed.
  module Text
    MAX_BYTES = 4096

    # Returns it as UTF-8 that PostgreSQL and bcrypt accept. HTTP Basic delivers bytes, and JSON may deliver a number.
    def self.of(value)
      raise BadInput, "A login or password must be one value." if value.respond_to?(:each_pair) || value.is_a?(Array)

      text = value.to_s.dup.force_encoding(Encoding::UTF_8)
      raise BadInput, "A login or password must be at most #{MAX_BYTES} bytes." if text.bytesize > MAX_BYTES
      return text if text.valid_encoding? && !text.include?("\0")

      raise BadInput, "A login or password must be UTF-8 text without NUL."
    end

    # Returns the key under which a login that matches no account is counted.
    def self.fold(values) = values.map { |value| of(value).strip.downcase }.join(" ")
  end
end
