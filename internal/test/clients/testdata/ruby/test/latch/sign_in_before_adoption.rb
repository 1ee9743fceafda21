# frozen_string_literal: true

# Saves an account and its session cookie, for a test that runs once the gem is installed.
user = User.create!(email: "early@example.com", password: "right password")
browser = ActionDispatch::Integration::Session.new(Rails.application)
browser.post "/users/sign_in", params: { user: { email: user.email, password: user.password } }
Rails.root.join("tmp/early.json").write({ user: user.attributes, cookie: browser.cookies["_shop_session"] }.to_json)
