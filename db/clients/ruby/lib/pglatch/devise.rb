# frozen_string_literal: true

require "devise"
require "devise/strategies/database_authenticatable"

require_relative "current_password"
require_relative "password_first"
require_relative "recovery"
require_relative "sessions"
require_relative "strategy"
require_relative "two_factor"

# In Devise.setup, each of Latch's settings has the prefix latch_.
module Devise
  %i[enabled policy key captcha database_url trusted_proxies ungated_models breached request_policy
     other_policies two_step_controllers mail_from path].each do |setting|
    define_singleton_method("latch_#{setting}") { Pglatch.public_send(setting) }
    define_singleton_method("latch_#{setting}=") { |value| Pglatch.public_send("#{setting}=", value) }
  end
end

Devise.add_module :latchable, model: "devise/models/latchable"
Devise::Strategies::Authenticatable.prepend Pglatch::Strategy
Devise::Strategies::DatabaseAuthenticatable.prepend Pglatch::PasswordFirst
Warden::Proxy.prepend Pglatch::SecondStep::Guard

Warden::Manager.after_set_user do |account, warden, options|
  Pglatch::Sessions.note(account, warden, options) if account.is_a?(ActiveRecord::Base)
end
