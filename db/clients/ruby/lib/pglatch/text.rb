# frozen_string_literal: true

module Pglatch
  # What a person typed, and what they are shown.
  module Text
    MAX_BYTES = 4096
    MAX_LOGIN = 1024 # In characters.
    CODE = /\b[0-9A-Z]{4}-[0-9A-Z]{4}-[0-9A-Z]{4}\b/

    # Returns it as UTF-8 that PostgreSQL and bcrypt accept. HTTP Basic delivers bytes, and JSON may deliver a number.
    def self.of(value)
      raise BadInput, "A login or password must be one value." if value.respond_to?(:each_pair) || value.is_a?(Array)

      text = value.to_s.dup.force_encoding(Encoding::UTF_8)
      raise BadInput, "A login or password must be at most #{MAX_BYTES} bytes." if text.bytesize > MAX_BYTES
      return text if text.valid_encoding? && !text.include?("\0")

      raise BadInput, "A login or password must be UTF-8 text without NUL."
    end

    def self.login(value)
      text = of(value)
      raise BadInput, "A login must be at most #{MAX_LOGIN} characters." if text.size > MAX_LOGIN

      text
    end

    # Returns nil unless it is shaped like a mailed code, since an app may have a field of the same name.
    def self.code(value)
      return unless value.is_a?(String) && value.bytesize <= MAX_BYTES

      value.dup.force_encoding(Encoding::UTF_8).scrub.gsub(/[[:space:]\p{Pd}\p{Cf}]/, "")[/\A[0-9A-Za-z]{12}\z/]&.upcase
    end

    def self.mask(email) = email.to_s.sub(/\A(.)[^@]*/m, '\1•••')

    # A language that the app has not translated these words into gets English.
    def self.translate(key, **values)
      I18n.t("pglatch.#{key}", **values, default: nil) || I18n.backend.translate(:en, "pglatch.#{key}", values)
    end

    # Returns the key under which a login that matches no account is counted.
    def self.fold(values) = values.map { |value| login(value).strip.downcase }.join(" ")
  end
end
