# frozen_string_literal: true

module Pglatch
  # The pages that mail a code and take it. They need no route and no session.
  class Pages
    HEADERS = { Rack::CACHE_CONTROL => "no-store", "x-frame-options" => "DENY", "x-content-type-options" => "nosniff",
                "referrer-policy" => "same-origin" }.freeze
    # A browser drops the answer to the first of two clicks, so the second is given the same token.
    JUST_REDEEMED = ActiveSupport::Cache::MemoryStore.new(size: 1 << 20, expires_in: 30)

    def self.serves?(path) = [Pglatch.path, "#{Pglatch.path}/new"].include?(path)

    def initialize(visit)
      @visit = visit
      @request = Rack::Request.new(visit.env)
      @url = "#{@request.script_name}#{Pglatch.path}"
    end

    # Answers a request for one of the pages. The block runs the app, for a sign-in whose code was right.
    def call(&)
      return reply(403, "text/plain", "This form was sent from another site.") if @request.post? && cross_site?
      return ask_for_login if @visit.path != Pglatch.path
      return request_code if @request.post? && field("login")

      continue_pending(&)
    end

    # Answers a sign-in whose password was right, in place of the app.
    def demand_code(pending)
      return carry(pending, redirect(@url)) if @visit.page?

      error = { code: "SECOND_FACTOR_REQUIRED", methods: ["mail"], message: Text.translate("code_required") }
      reply(403, "application/json", error.to_json)
    end

    private

    def ask_for_login(error = nil)
      page("new", offer, status: error ? 400 : 200, error:, offer: offer.seal(:offer, Offer::LIFETIME))
    end

    def offer
      @offer ||= Pending.open(field("offer"), :offer) || Pending.offer(Accounts.new(Coverage.default_model, @visit))
    end

    def request_code
      login = Text.login(field("login")).strip
      return @visit.page? ? ask_for_login(:no_login) : raise(BadInput, "A login is needed.") if login.empty?

      pending = offer.with(login:, nonce: SecureRandom.hex(12))
      account, key = pending.identify(@visit)
      Notices.requested(account, Gate.new(key, pending[:policy], @visit), @visit)
      @visit.page? ? carry(pending, redirect(@url)) : reply(202, "application/json", "{}")
    end

    def continue_pending(&)
      pending = Pending.open(@request.cookies[cookie_name], :pending)
      account, key = pending&.identify(@visit)
      return page("ended", pending) if pending.nil? || (pending.sign_in? && account.nil?)

      ask_for_code(pending, account, Gate.new(key, pending[:policy], @visit), &)
    end

    def ask_for_code(pending, account, gate, &)
      # Only someone who gave the right password is shown anything of the account.
      facts = { address: (Text.mask(account.latch_email) if pending.sign_in?), resent: !field("resent").nil? }
      return page("code", pending, wrong: false, **facts) unless @request.post?

      if field("resend")
        Notices.requested(account, gate, @visit)
        return redirect("#{@url}?resent=1")
      end
      redeem(pending, gate) ? resume(pending, &) : page("code", pending, status: 422, wrong: true, **facts)
    end

    def redeem(pending, gate)
      code = Text.code(field("code")) or return
      click = Digest::SHA256.hexdigest([pending[:stand_in], pending[:nonce], code].to_json)
      TURNS.take([click]) { gate.admit(JUST_REDEEMED.fetch(click, skip_nil: true) { gate.redeem(code) }) }
    end

    def resume(pending)
      return carry(nil, redirect(pending[:back])) unless pending[:form]

      Replay.restore(@visit.env, pending[:form], pending[:back])
      @visit.resumed = pending
      carry(nil, yield)
    end

    # Browsers say where a form came from. One too old for that sends no SameSite cookie either, but an Origin.
    def cross_site?
      site, origin = @visit.env.values_at("HTTP_SEC_FETCH_SITE", "HTTP_ORIGIN")
      return !%w[same-origin none].include?(site) if site

      !origin.nil? && origin.b.split("://", 2).last != @request.host_with_port
    end

    def field(name)
      @request.params[name]
    rescue ArgumentError, TypeError, RangeError, EOFError
      raise BadInput, "The form cannot be read."
    end

    def cookie_name = @request.ssl? ? "__Host-latch-pending" : "latch-pending"

    # Puts what is pending in the response's cookie. Nil removes the cookie.
    def carry(pending, response)
      value = pending&.seal(:pending).to_s
      raise BadInput, "The login is too long to mail a code for." if Rack::Utils.escape(value).bytesize > 4000

      Rack::Utils.set_cookie_header!(response[1], cookie_name, value:, max_age: pending ? Pending::LIFETIME : 0,
                                                               path: "/", httponly: true, same_site: :lax,
                                                               secure: @request.ssl?)
      response
    end

    def page(name, pending, status: 200, **locals)
      locals.update(url: @url, back: pending ? pending[:back] : "#{@request.script_name}/")
      html = I18n.with_locale(pending ? pending[:locale] : I18n.locale) do
        ActionController::Base.render(template: "pglatch/pages/#{name}", layout: "layouts/pglatch", locals:)
      end
      reply(status, "text/html", html)
    end

    def redirect(location) = [303, HEADERS.merge("location" => location), []]

    def reply(status, type, text)
      [status, HEADERS.merge(Rack::CONTENT_TYPE => "#{type}; charset=utf-8"), @request.head? ? [] : [text]]
    end
  end
end
