# frozen_string_literal: true

module Pglatch
  # Adds the link "Mail me a code" below the app's own form after every failed sign-in, since a lock looks like a
  # wrong password. If the app redirects, a cookie takes the offer to the next page.
  module Offer
    COOKIE = "latch-offer"
    LIFETIME = 24 * 60 * 60 # In seconds. An offer grants nothing.
    PASSWORD_FORM = %r{<input[^>]*\stype=["']?password.*?</form>}mi

    # Returns the offer that a redirect brought, if any.
    def self.carried(visit)
      return unless visit.env["HTTP_COOKIE"].to_s.b.include?(COOKIE) && visit.request.get? && visit.page?

      Pending.open(Rack::Request.new(visit.env).cookies[COOKIE], :offer)
    end

    # Returns the response's body, with the link if it is a page that has a form for a password.
    def self.add(offer, env, response)
      status, headers, body = response
      sealed = offer.seal(:offer, LIFETIME)
      redirects = (300..399).cover?(status)
      Rack::Utils.set_cookie_header!(headers, COOKIE, value: redirects ? sealed : "", max_age: redirects ? 60 : 0,
                                                      path: "/", httponly: true, same_site: :lax)
      return body if redirects || !headers[Rack::CONTENT_TYPE].to_s.start_with?("text/html")

      [Rack::CONTENT_LENGTH, Rack::ETAG].each { |name| headers.delete(name) }
      [link(read(body), "#{env["ORIGINAL_SCRIPT_NAME"]}#{Pglatch.path}/new", sealed, offer[:locale])]
    end

    # A page that has a link of its own is left alone.
    def self.link(html, url, sealed, locale)
      return html if html.include?(url.b)

      locals = { url: "#{url}?#{{ offer: sealed }.to_query}" }
      link = I18n.with_locale(locale) { ActionController::Base.render(partial: "pglatch/pages/offer", locals:) }
      html.sub(PASSWORD_FORM) { |form| form + link.to_str.b }
    end

    def self.read(body)
      body.enum_for(:each).map { |part| part.to_str.b }.join
    ensure
      body.try(:close)
    end
    private_class_method :link, :read
  end
end
