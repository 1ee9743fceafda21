# frozen_string_literal: true

# Opens a page with a session that began while the gem was installed.
abort "the gem is still loaded" if defined?(Pglatch)
late = JSON.parse(Rails.root.join("tmp/late.json").read)
User.insert(late["user"])
browser = ActionDispatch::Integration::Session.new(Rails.application)
browser.cookies["_shop_session"] = late["cookie"]
browser.get "/users/edit"
puts browser.response.body
