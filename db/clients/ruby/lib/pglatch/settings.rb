# frozen_string_literal: true

require "ipaddr"

# Latch's settings. The README describes them.
module Pglatch
  mattr_accessor :enabled, default: true
  mattr_accessor :policy, default: "login"
  mattr_accessor :key, :captcha, :database_url, :breached, :request_policy, :mail_from
  mattr_accessor :path, default: "/latch/code"
  mattr_accessor :other_policies, default: []
  mattr_accessor :two_step_controllers, default: []
  mattr_accessor :ungated_models, default: []
  mattr_reader :trusted_proxies, default: []

  # The networks are parsed here, so that a mistyped one stops the app from starting.
  def self.trusted_proxies=(networks)
    parsed = Array(networks).map { |network| network.is_a?(IPAddr) ? network : IPAddr.new(network) }
    trusted_proxies.replace(parsed)
  end
end
