# frozen_string_literal: true

# What the apps in this folder share: the settings, a hasher that counts, and a server. Load it after the app's gems.
$LOAD_PATH.unshift File.expand_path("../../../../../../db/clients/ruby/lib", __dir__)
ENV["DATABASE_URL"] = "postgresql:///#{ENV.fetch("PGDATABASE")}?pool=25&prepared_statements=false"

require "pglatch"
require "active_record/railtie"
require "action_controller/railtie"
require "bcrypt"
require "webrick"

RIGHT = "correct horse battery staple"
BCrypt::Engine.cost = BCrypt::Engine::MIN_COST
Pglatch.database_url = ENV.fetch("LATCH_URL", nil)

# The settings that `rails new` would spread over config/.
class Shop < Rails::Application
  config.load_defaults 6.1
  config.root = __dir__
  config.action_controller.default_protect_from_forgery = false
  config.eager_load = false
  config.cache_classes = true
  config.cache_store = :null_store
  config.logger = Logger.new($stderr)
  config.log_level = :error
  secrets.secret_key_base = config.secret_key_base = SecureRandom.hex(32)
end

# Logs each use of a stored hash's salt. It is below every library, so no comparison can miss it.
module CountingHasher
  def hash_secret(secret, salt, *)
    $stderr.write("compared a password\n") if User.stored_salt?(salt)
    super
  end
end

# Answers once every mail that is queued has been handled.
DRAIN = ->(_) { Pglatch::Notices.drain(120).then { [200, {}, []] } }

def serve
  BCrypt::Engine.singleton_class.prepend(CountingHasher)
  Rails.application.load_server
  options = { Host: "127.0.0.1", Port: 0, AccessLog: [] }
  app = Rack::URLMap.new("/" => Rails.application, "/drain" => DRAIN)
  Rack::Handler::WEBrick.run(app, **options) { |server| warn "http://127.0.0.1:#{server[:Port]}" }
end
