# frozen_string_literal: true

# Latch's settings, which an app makes in Devise.setup. The README describes them.
module Devise
  mattr_accessor :latch_enabled, default: true
  mattr_accessor :latch_policy, default: "login"
  mattr_accessor :latch_key, :latch_captcha, :latch_database_url
  mattr_reader :latch_trusted_proxies, default: []

  # The networks are parsed here, so that a mistyped one stops the app from starting.
  def self.latch_trusted_proxies=(networks)
    parsed = Array(networks).map { |network| network.is_a?(IPAddr) ? network : IPAddr.new(network) }
    latch_trusted_proxies.replace(parsed)
  end
end
