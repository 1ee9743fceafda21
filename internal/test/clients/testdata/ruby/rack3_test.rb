# frozen_string_literal: true

require "minitest/autorun"
require "pglatch/address"
require "pglatch/device_cookie"

class Rack3Test < Minitest::Test
  PROXIES = [IPAddr.new("10.0.0.0/8")].freeze

  def test_a_forwarded_header_fools_rack_but_not_the_gem
    env = { "REMOTE_ADDR" => "10.0.0.1", "HTTP_X_FORWARDED_FOR" => "192.0.2.1", "HTTP_FORWARDED" => "for=203.0.113.5" }

    assert_equal "203.0.113.5", Rack::Request.new(env).ip
    assert_equal "192.0.2.1", Pglatch::Address.of(env, PROXIES)
  end

  def test_rack_believes_any_private_peer_but_the_gem_does_not
    env = { "REMOTE_ADDR" => "192.168.0.7", "HTTP_X_FORWARDED_FOR" => "192.0.2.1" }

    assert_equal "192.0.2.1", Rack::Request.new(env).ip
    assert_equal "192.168.0.7", Pglatch::Address.of(env, PROXIES)
  end

  def test_the_cookie_joins_the_apps_own_and_is_read_back
    headers = { "set-cookie" => "theme=dark" }
    cookie = Pglatch::DeviceCookie.new(nil)
    cookie.add("ada", "token")
    cookie.write(headers)
    theme, device = headers["set-cookie"]

    assert_equal "theme=dark", theme
    assert_equal "token", Pglatch::DeviceCookie.new(device[/[^;]+/]).token_for("ada")
  end

  def test_the_cookie_keeps_the_newest_twenty_accounts
    cookie = Pglatch::DeviceCookie.new(nil)
    21.times { |n| cookie.add("user#{n}", "token#{n}") }

    assert_equal([nil, "token1", "token20"], %w[user0 user1 user20].map { |key| cookie.token_for(key) })
  end
end
