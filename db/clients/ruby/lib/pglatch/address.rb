# frozen_string_literal: true

require "ipaddr"

module Pglatch
  # Finds the client's address in the raw environment. Rack's and Rails' own readers believe any private peer, and
  # Rack 3 prefers a Forwarded header, which the client may have written.
  module Address
    BRACKETED = /\A\[(.*)\](?::\d+)?\z/
    IPV4_WITH_PORT = /\A([\d.]+):\d+\z/
    FORWARDING_HEADERS = %w[X-Forwarded-For Forwarded X-Real-IP].freeze

    # Each trusted proxy vouches for the hop to its left. If that is no address, the proxy itself is counted.
    def self.of(env, proxies)
      address = parse(env["REMOTE_ADDR"].to_s)
      env["HTTP_X_FORWARDED_FOR"].to_s.b.split(",", -1).reverse_each do |hop|
        break unless trusted?(address, proxies)

        forwarded = parse(hop) or break
        address = forwarded
      end
      address&.to_s
    end

    # Says why a forwarding header was not believed, or returns nil.
    def self.doubt(env, proxies)
      header = FORWARDING_HEADERS.find { |name| env.key?("HTTP_#{name.upcase.tr("-", "_")}") } or return
      peer = parse(env["REMOTE_ADDR"].to_s)
      return "#{header} from #{peer || "a socket"}, which is no trusted proxy" unless trusted?(peer, proxies)

      "#{header} from #{peer}, since it reads only X-Forwarded-For" unless header == FORWARDING_HEADERS.first
    end

    def self.proxy?(text, proxies) = trusted?(parse(text.to_s), proxies)

    def self.trusted?(address, proxies)
      !address.nil? && proxies.any? { |proxy| proxy.family == address.family && proxy.include?(address) }
    end

    # Drops a port and an IPv6 zone, which PostgreSQL's inet refuses.
    def self.parse(text)
      text = text.b.strip
      host = (text[BRACKETED, 1] || text[IPV4_WITH_PORT, 1] || text).sub(/%.*/m, "")
      return unless host.match?(/\A[\h:.]+\z/)

      address = IPAddr.new(host)
      address.ipv4_mapped? ? address.native : address
    rescue IPAddr::Error
      nil
    end
    private_class_method :trusted?, :parse
  end
end
