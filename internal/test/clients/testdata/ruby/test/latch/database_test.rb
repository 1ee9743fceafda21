# frozen_string_literal: true

require_relative "latch_case"

class DatabaseTest < LatchCase
  test "a server does not start on an old schema" do
    sql "ALTER FUNCTION latch.schema_version RENAME TO hidden"
    assert_match(/older than version 8: run `latch migrate`/, refusal_to_start)
  ensure
    sql "ALTER FUNCTION latch.hidden RENAME TO schema_version"
  end

  test "a server does not start without the role" do
    Rails.application.load_server
    Devise.latch_database_url = ENV.fetch("NOBODY_URL")
    assert_match(/GRANT latch_app/, refusal_to_start)
  end

  test "a server does not start with a model that is not gated, unless that is meant" do
    staff = Object.const_set(:Staff, Class.new(ApplicationRecord) { self.table_name = "notes" })
    staff.devise :database_authenticatable
    assert_match(/Staff compares passwords without Latch: add `devise :latchable`/, refusal_to_start)
    Devise.latch_ungated_models = ["Staff"]
    assert_nothing_raised { Rails.application.load_server }
  end

  test "a bad URL is named without its password" do
    Rails.application.load_server
    Devise.latch_database_url = "postgres://user:secret%zz@/shop"
    assert_equal "Latch's database_url is not a PostgreSQL URL", refusal_to_start
  end

  test "a connection that the server ended is opened again" do
    log_in "wrong"
    assert_equal "t", sql("SELECT pg_terminate_backend($1, 60000)", backend)
    assert signs_in?
  end

  test "a forked worker has a connection of its own" do
    parents = backend
    _, status = Process.wait2(fork { exit!(backend != parents) })
    assert_predicate status, :success?
    assert_equal parents, backend
  end

  test "an answer that never comes is given up, and reaches no later caller" do
    sql "SELECT pg_advisory_lock(1)"
    assert_raises(Pglatch::Unavailable) { Pglatch::DATABASE.value("SELECT pg_advisory_xact_lock(1)") }
    sql "SELECT pg_advisory_unlock(1)"
    assert_equal 2, Pglatch::DATABASE.value("SELECT 2")
  end

  private

  def backend = Pglatch::DATABASE.value("SELECT pg_backend_pid()")

  def refusal_to_start = assert_raises(Pglatch::Misconfigured) { Rails.application.load_server }.message
end
