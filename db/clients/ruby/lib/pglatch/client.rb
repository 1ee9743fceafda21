# frozen_string_literal: true

module Pglatch
  # What a visit's request says of who sent it, and what they typed.
  module Client
    BROWSER_HEADERS = %w[HTTP_COOKIE HTTP_ORIGIN HTTP_SEC_FETCH_SITE].freeze
    PROXY_WARNING = Concurrent::AtomicBoolean.new # True once this process has logged it.

    def request? = @env.key?("REQUEST_METHOD")

    def request = ActionDispatch::Request.new(@env)

    def page? = @env["HTTP_ACCEPT"].to_s.b.include?("text/html")

    def browser? = BROWSER_HEADERS.any? { |header| @env.key?(header) }

    def address
      doubt = Address.doubt(@env, Pglatch.trusted_proxies)
      if doubt && PROXY_WARNING.make_true
        Rails.logger.error("Latch ignored #{doubt}. Everyone behind a proxy shares its quota until the proxy sets " \
                           "X-Forwarded-For and is in Pglatch.trusted_proxies (latch_trusted_proxies in Devise.setup).")
      end
      Address.of(@env, Pglatch.trusted_proxies)
    end

    # Nil if the address may be a proxy's, which must not become familiar to a login.
    def trusted_address
      proxies = Pglatch.trusted_proxies
      address unless Address.doubt(@env, proxies) || Address.proxy?(address, proxies)
    end

    # The path of the page that the person came from, which is never another site's.
    def back
      return "/" unless request?

      from = @env["HTTP_REFERER"].to_s.b.delete_prefix(request.base_url.b)
      from = request.original_fullpath.b if request.get? && !Pages.serves?(@path)
      from[%r{\A/(?![/\\])[!-~]{0,500}\z}]&.encode(Encoding::UTF_8) || "#{@env["ORIGINAL_SCRIPT_NAME"]}/"
    end

    def mailed_code
      return @mailed_code if @mailed_code || resumed || !request?

      Text.code(@env["HTTP_LATCH_CODE"] || request.request_parameters["code"])
    end

    def typed?(password)
      request? && password.present? && Rack::Utils.parse_query(request.request_parameters.to_query).value?(password)
    end

    def chosen_policy = (Pglatch.request_policy&.call(request)&.to_s if request?)

    def solved_captcha?
      hook = Pglatch.captcha
      return false unless hook && request?

      hook.call(request) ? true : false
    end
  end
end
