// Package sql carries Latch's migrations inside the programs that apply them. They are generated from the functions,
// views and table changes in the folders beside this file. schema.sql shows today's tables.
//
// # Traps for whoever edits the SQL
//
//   - Never raise a refusal: that rolls the count back.
//   - Never make the claim STRICT: a row of nulls reads as "not refused".
//   - An upsert that changes nothing still locks the row and writes WAL. Read first.
//   - Lock rows in one order: account, attempt, pass or waiver, address quota, address+login quota, site share, budget, device.
//     A foreign key locks too. A test mixes every granted function to find deadlocks; LATCH_MIX_SEED and
//     LATCH_MIX_ROUNDS vary it.
//   - A row in sessions may have ended: ask _session_is_live. find_session writes, so no function calls it.
//   - A clock read before a lock wait is stale. No setting fakes the clock: tests move stored times back, so no
//     unique key may hold a time.
//   - Fill a result by column name, since columns get appended.
//   - With enable_seqscan off, a query that must scan looks costly enough to be compiled at every call. Turn jit off too.
//   - Keep no session state, which PgBouncer would lose.
//   - A function inside a view is checked against the reader, so a public view cannot call a private function.
//   - sqlc types a result fully only if it is a table's row, hence the empty _result tables. It does not check
//     function names, so each query needs a test.
//   - Roles are cluster-wide, and some hosts cannot create one. Add none.
//   - A new rule for doctor goes in check_notes.sql if an unchanged installation could trip it.
//
// # What the generated migration cannot do
//
// It locks every table, so nothing in sql/changes may take longer on a larger table. An index on a large table needs
// a hand-written migration, which runs first and builds it CONCURRENTLY. The indexes migration shows how to survive
// an interruption and a second migrator.
package sql
