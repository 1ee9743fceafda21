# frozen_string_literal: true

require "io/wait"
require "pg"

module Pglatch
  # One connection in autocommit, opened when it is needed. It is not Active Record's, whose transaction could roll a
  # failure back, whose query cache could repeat a grant, and whose log would show the tokens.
  class Connection
    TIMEOUT = 5 # In seconds: to connect, and for each answer.

    # Returns the first row. Nothing is retried, because a claim that was cut off may have been counted.
    def query(sql, arguments)
      connection = live_connection
      connection.send_query_params(sql, arguments)
      raise Unavailable, "the database gave no answer in #{TIMEOUT} seconds" unless connection.block(TIMEOUT)

      result = connection.get_last_result
      result.type_map = PG::TypeMapByColumn.new(Array.new(result.nfields) { |column| decoder(result.ftype(column)) })
      row = result.first
    ensure
      disconnect unless row # An answer that is still on its way must not reach the next caller.
    end

    def disconnect
      @live_connection&.close
      @live_connection = nil
    end

    private

    # An idle connection has something to read only when the server is ending it.
    def live_connection
      disconnect if @live_connection&.socket_io&.wait_readable(0)
      @live_connection ||= PG.connect(connection_options)
    end

    def connection_options
      url = Pglatch.database_url
      given = url ? PG::Connection.conninfo_parse(url).to_h { |o| [o[:keyword].to_sym, o[:val]] } : apps_options
      { connect_timeout: TIMEOUT, **given.compact, client_encoding: "UTF8" }
    rescue PG::Error
      # libpq's own message may quote the password.
      raise Misconfigured, "Latch's database_url is not a PostgreSQL URL", cause: nil
    end

    def apps_options
      options = ActiveRecord::Base.configurations.find_db_config(Rails.env).configuration_hash
      unless options[:adapter].to_s.start_with?("postg")
        raise Misconfigured, "the app's database is not PostgreSQL: set Pglatch.database_url"
      end

      options.transform_keys(username: :user, database: :dbname).slice(*PG::Connection.conndefaults_hash.keys)
    end

    def decoder(type_oid)
      case type_oid
      when 16 then PG::TextDecoder::Boolean.new
      when 23 then PG::TextDecoder::Integer.new
      end
    end
  end
end
