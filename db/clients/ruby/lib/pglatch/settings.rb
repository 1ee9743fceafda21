# frozen_string_literal: true

require "ipaddr"

# Latch's settings. The README describes them.
module Pglatch
  mattr_accessor :enabled, default: true
  mattr_accessor :policy, default: "login"
  mattr_accessor :key, :captcha, :database_url
  mattr_accessor :ungated_models, default: []
  mattr_reader :trusted_proxies, default: []

  # The networks are parsed here, so that a mistyped one stops the app from starting.
  def self.trusted_proxies=(networks)
    parsed = Array(networks).map { |network| network.is_a?(IPAddr) ? network : IPAddr.new(network) }
    trusted_proxies.replace(parsed)
  end
end
