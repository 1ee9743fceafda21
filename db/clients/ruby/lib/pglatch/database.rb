# frozen_string_literal: true

require "concurrent/map"
require "connection_pool"
require_relative "connection"

module Pglatch
  # The gem's own pool of connections. Every failure leaves it as Unavailable.
  class Database
    POOL_SIZE = 5
    SCHEMA_VERSION = 8
    MISSING = "the schema latch is missing: run `latch migrate` on this database"
    TOO_OLD = "the schema latch is older than version #{SCHEMA_VERSION}: run `latch migrate` on this database".freeze
    NO_ROLE = "the database user lacks the role latch_app: run `GRANT latch_app TO` that user"
    FIXES = { PG::InvalidSchemaName => MISSING, PG::UndefinedFunction => TOO_OLD,
              PG::InsufficientPrivilege => NO_ROLE }.freeze

    def initialize
      @pools = Concurrent::Map.new # By process id, so that a forked worker never talks on its parent's sockets.
    end

    def row(sql, *arguments)
      pool.with { |connection| connection.query(sql, arguments) }
    rescue PG::Error, ConnectionPool::TimeoutError, IOError, SystemCallError => e
      raise Misconfigured, FIXES[e.class] if FIXES.key?(e.class)

      raise Unavailable, e.message
    end

    def value(sql, *arguments) = row(sql, *arguments).values.first

    # Raises Misconfigured, with the fix, unless this user can call a gate that is new enough.
    def check!
      raise Misconfigured, TOO_OLD if Integer(value("SELECT latch.schema_version()")) < SCHEMA_VERSION
      return if value("SELECT has_function_privilege('latch.offer_device(text, text)', 'EXECUTE')")

      raise Misconfigured, NO_ROLE
    ensure
      pool.with(&:disconnect) # A server checks before it forks, and its workers should inherit no socket.
    end

    private

    def pool
      @pools.compute_if_absent(Process.pid) do
        ConnectionPool.new(size: POOL_SIZE, timeout: Connection::TIMEOUT) { Connection.new }
      end
    end
  end
end
