import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import pg from "pg";
import { Latch } from "pglatch";
import { connect, liftQuotas, owner, right } from "./support.mjs";

await liftQuotas();

const database = process.env.APP_URL;
const accounts = {
  find: (login) => ({ login }), key: (user) => user.login, storedHash: () => right, dummyHash: "dummy",
  verify: (hash, password) => hash === password,
};
const signIn = (client, login) => client.checkPassword(client.visit(), accounts, login, right);
const saidAtStart = (url) => new Promise((log) => new Latch({ database: url, log }));

test("at start it names the fix", async () => {
  assert.match(await saidAtStart(process.env.EMPTY_URL), /missing: run `latch migrate`/);
  assert.match(await saidAtStart(process.env.MONITOR_URL), /GRANT latch_app/);
  const current = await owner("SELECT pg_get_functiondef('latch.schema_version'::regproc)");
  const type = await owner("SELECT pg_get_function_result('latch.schema_version'::regproc)");
  await owner(`CREATE OR REPLACE FUNCTION latch.schema_version() RETURNS ${type} LANGUAGE sql AS 'SELECT 5'`);
  assert.match(await saidAtStart(database), /older than version 8: run `latch migrate`/);
  await owner(current);
  await new Latch({ database }).ready();
});

test("a database that never answers is a 503, and its password is not logged", async (t) => {
  const server = createServer((socket) => socket.resume()).listen(0, "127.0.0.1");
  t.after(() => server.close());
  await once(server, "listening");
  const logged = [];
  const connectionString = `postgres://app:hunter2@127.0.0.1:${server.address().port}/app`;
  const client = new Latch({ database: { connectionString, connectionTimeoutMillis: 100 }, log: (m) => logged.push(m) });
  await assert.rejects(signIn(client, "ada"), { status: 503 });
  assert.match(logged.join(), /timeout/);
  assert.doesNotMatch(logged.join(), /hunter2/);
});

test("it reconnects", async () => {
  let lost;
  const client = new Latch({
    database: { connectionString: database, application_name: "cut off", max: 1, idleTimeoutMillis: 0 }, log: () => lost(),
  });
  assert.equal((await signIn(client, "grace")).ok, true);
  await Promise.all([new Promise((resolve) => { lost = resolve; }),
    connect(database)("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'cut off'")]);
  assert.equal((await signIn(client, "grace")).ok, true);
});

test("it recovers after the database was read-only", async () => {
  const name = await owner("SELECT quote_ident(current_database())");
  await owner(`ALTER DATABASE ${name} SET default_transaction_read_only = on`);
  const logged = [];
  const client = new Latch({ database, log: (message) => logged.push(message) });
  await assert.rejects(signIn(client, "ada"), { status: 503 });
  assert.match(logged.join(), /read-only/);
  await owner(`ALTER DATABASE ${name} RESET default_transaction_read_only`);
  assert.equal((await signIn(client, "ada")).ok, true);
});

test("a connection that turns read-only is replaced, and fails no sign-in", async () => {
  const connections = [];
  const client = new Latch({ database: { connectionString: database, onConnect: (each) => connections.push(each) } });
  await Promise.all([client.ready(), client.ready(), client.ready()]);
  for (const each of connections) await each.query("SET default_transaction_read_only = on");
  assert.equal((await signIn(client, "ada")).ok, true);
});

test("a forwarding header that is not believed is logged once", () => {
  const logged = (settings, headers) => {
    const messages = [];
    const client = new Latch({ database, ...settings, log: (message) => messages.push(message) });
    for (let i = 0; i < 3; i++) client.visit({ peer: "10.1.2.3", header: (name) => headers[name] });
    return messages;
  };
  for (const name of ["x-forwarded-for", "forwarded", "x-real-ip"]) {
    const [message, ...more] = logged({}, { [name]: "192.0.2.1" });
    assert.match(message, new RegExp(`${name} header from 10.1.2.3 .* trustedProxies`));
    assert.deepEqual(more, []);
  }
  assert.deepEqual(logged({}, {}), []);
  assert.deepEqual(logged({ trustedProxies: ["10.0.0.0/8"] }, { "x-forwarded-for": "192.0.2.1", forwarded: "for=a" }), []);
});

test("a flood at one login is refused before it is counted", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] }); // No request gives up its place, however slow the machine is.
  const client = new Latch({ database });
  const results = await Promise.allSettled(Array.from({ length: 210 }, () => signIn(client, "flooded")));
  assert.equal(results.filter(({ value }) => value?.ok).length, 200);
  assert.equal(results.filter(({ reason }) => reason?.status === 503).length, 10);
});

test("the cookie keeps the newest 20 accounts", async () => {
  const client = new Latch({ database });
  let cookie = "";
  const visit = () => client.visit({
    header: (name) => name === "cookie" ? cookie : null, setCookie: (header) => { cookie = header.split(";")[0]; },
  });
  for (let i = 0; i < 21; i++) await client.rememberDevice(visit(), `user${i}`);
  const known = async (login) => (await client.checkPassword(visit(), accounts, login, right)).knownDevice;
  assert.deepEqual([await known("user20"), await known("user1"), await known("user0")], [true, true, false]);
});

test("a peer on a Unix socket is believed only if it is named", () => {
  const origin = { peer: "unix", header: (name) => name === "x-forwarded-for" ? "198.51.100.9, 192.0.2.1" : null };
  assert.equal(new Latch({ enabled: false }).visit(origin).address, null);
  assert.equal(new Latch({ enabled: false, trustedProxies: ["unix"] }).visit(origin).address, "192.0.2.1");
});

test("a bad setting is named", () => {
  for (const trustedProxies of [["proxy"], ["10.0.0.0/33"], ["10.0.0.0/"], [""], "10.0.0.0/8"]) {
    assert.throws(() => new Latch({ trustedProxies }), /trustedProxies/);
  }
  assert.throws(() => new Latch({ database: "postgres:///app?host=a,b&port=1,2,3" }), /2 hosts and 3 ports/);
  assert.throws(() => new Latch({ enabled: "false" }), /enabled/);
  assert.throws(() => new Latch({ database: new pg.Pool() }), /connections of its own/);
});
