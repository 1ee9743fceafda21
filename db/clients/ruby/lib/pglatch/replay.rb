# frozen_string_literal: true

require "stringio"

module Pglatch
  # Sends a sign-in's form to the app again once its code is entered, so that all the app's own steps run.
  module Replay
    MAX_BYTES = 1200 # Encrypted and encoded, this must fit in a cookie.
    PARSED = /\A(rack\.request\.(form|query)|action_dispatch\.request\.|RAW_POST_DATA|HTTP_TRANSFER_ENCODING)/

    # Returns the request with a stand-in for its password. It is nil for one that cannot be kept, such as a form with
    # a second password. The person then sends that again from a browser that is known.
    def self.record(visit, password, stand_in)
      request = visit.request
      return if request.get? || !visit.takes_token?

      query, body = [request.query_parameters, request.request_parameters].map do |fields|
        URI.decode_www_form(fields.to_query).map { |name, value| [name, value == password ? stand_in : value] }
      end
      return unless only_password?(query + body, stand_in)

      form = { verb: request.request_method, path: visit.path, csrf: request.get_header("HTTP_X_CSRF_TOKEN") }
      shorten(form, query, body)
    end

    # Turns the request that brought the code into the recorded one.
    def self.restore(env, form, back)
      base_url = Rack::Request.new(env).base_url
      env.delete_if { |name, _| name.match?(PARSED) }
      env["HTTP_X_CSRF_TOKEN"] = form[:csrf] if form[:csrf]
      env.update("REQUEST_METHOD" => form[:verb], "PATH_INFO" => form[:path], "QUERY_STRING" => form[:query],
                 "ORIGINAL_FULLPATH" => ["#{env["SCRIPT_NAME"]}#{form[:path]}", *form[:query].presence].join("?"),
                 "HTTP_REFERER" => "#{base_url}#{back}", "CONTENT_TYPE" => "application/x-www-form-urlencoded",
                 "CONTENT_LENGTH" => form[:body].bytesize.to_s, "rack.input" => StringIO.new(form[:body].b))
    end

    def self.only_password?(fields, stand_in)
      fields.any? { |_, value| value == stand_in } &&
        fields.none? { |name, value| name.match?(/passw|secret/i) && !["", stand_in].include?(value) }
    end

    # The longest fields are left out first. They are CAPTCHAs' answers, which work only once anyway.
    def self.shorten(form, query, body)
      loop do
        whole = form.merge(query: URI.encode_www_form(query), body: URI.encode_www_form(body))
        return whole if JSON.generate(whole).bytesize <= MAX_BYTES

        longest = body.max_by { |_, value| value.bytesize }
        return unless longest && longest.last.bytesize > 200

        body -= [longest]
      end
    end
    private_class_method :only_password?, :shorten
  end
end
