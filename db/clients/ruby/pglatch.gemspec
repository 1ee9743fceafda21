# frozen_string_literal: true

Gem::Specification.new do |spec|
  spec.name = "pglatch"
  spec.version = "0.1.0"
  spec.summary = "Puts a Rails app's password checks behind Latch, a login-guessing defence in PostgreSQL"
  spec.authors = ["The Latch project"]
  spec.files = Dir.glob(%w[README.md pglatch.gemspec app/**/*.erb config/**/*.yml lib/**/*.rb sig/*], base: __dir__)
  spec.required_ruby_version = ">= 3.1"
  spec.metadata["rubygems_mfa_required"] = "true"

  spec.add_dependency "activerecord", ">= 6.1"
  spec.add_dependency "connection_pool", ">= 2.2"
  spec.add_dependency "pg", "~> 1.4"
  spec.add_dependency "railties", ">= 6.1"
end
