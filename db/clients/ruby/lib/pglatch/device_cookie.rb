# frozen_string_literal: true

require "digest"
require "rack"
require "rack/utils"

module Pglatch
  # The cookie that holds a browser's device tokens, newest first, as TOKEN~TAG joined by dots. The tag says which
  # account a token is for without naming it. Latch's packages for other languages read the same cookie.
  class DeviceCookie
    NAME = "__Host-device"
    ENTRY = /\A[\w-]{1,128}(~\h{16})?\z/
    MAX_ENTRIES = 20
    MAX_AGE = 400 * 24 * 60 * 60 # The longest that browsers allow. The policy decides when a token expires.

    def initialize(cookie_header)
      value = Rack::Utils.parse_cookies_header(cookie_header.to_s.scrub)[NAME].to_s
      @entries = value.scrub.split(".").grep(ENTRY).first(MAX_ENTRIES)
      @changed = false
      @fresh = []
    end

    # A token without a tag was set before the app adopted this gem, and may be anyone's.
    def token_for(key)
      entry = @entries.find { |each| fits?(each, key) } || @entries.find { |each| !each.include?("~") }
      entry&.split("~")&.first
    end

    def holds?(key) = @entries.any? { |entry| fits?(entry, key) }

    # True if this response gives the browser a token for the key.
    def fresh?(key) = @fresh.include?(key)

    def drop(key)
      @changed = true if @entries.reject! { |entry| fits?(entry, key) }
    end

    def add(key, token)
      @entries = [entry_for(key, token), *@entries.reject { |entry| fits?(entry, key) }].first(MAX_ENTRIES)
      @fresh << key
      @changed = true
    end

    # The header is written here because Rack would escape the tildes, and Rails drops a Secure cookie without TLS.
    def write(headers)
      return unless @changed

      cookie = "#{NAME}=#{@entries.join(".")}; Path=/; Max-Age=#{MAX_AGE}; Secure; HttpOnly; SameSite=Lax"
      cookies = [*headers[Rack::SET_COOKIE], cookie]
      headers[Rack::SET_COOKIE] = Rack.release.to_i >= 3 ? cookies : cookies.join("\n")
    end

    private

    def entry_for(key, token) = "#{token}~#{Digest::SHA256.hexdigest("#{token}~#{key}")[0, 16]}"

    def fits?(entry, key) = entry == entry_for(key, entry.split("~").first)
  end
end
