import assert from "node:assert/strict";
import { test } from "node:test";
import { nextCookies } from "better-auth/next-js";
import { requests } from "next/headers.js";
import { latch } from "pglatch/better-auth";
import { betterAuth, database, options } from "./better-auth-app.mjs";
import { admin, changed, liftQuotas, lockOut, right, wrong } from "./support.mjs";

await liftQuotas();

const plugins = [...options.plugins, nextCookies(), latch({ database, address: (headers) => headers.get("x-host") })];
const auth = betterAuth({ ...options, plugins });
const { api } = auth;

// Runs the work as a server action for a browser that has these cookies.
function action(cookies, work) {
  const cookie = [...cookies].map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("; ");
  const headers = new Headers({ cookie, "x-host": "192.0.2.1" });
  return requests.run({ headers, cookies }, work, headers);
}

for (const passesHeaders of [true, false]) {
  test(`a server action that passes ${passesHeaders ? "its" : "no"} headers sets and reads the device cookie`, async () => {
    const body = { email: `${passesHeaders}@example.com`, password: right, name: "A" };
    const key = `better-auth:${(await api.signUpEmail({ body })).user.id}:${body.email}`;
    const signIn = (headers) => api.signInEmail({ body, ...passesHeaders && { headers } });
    const cookies = new Map();
    await action(cookies, signIn);
    assert.equal(await admin("SELECT host(client_ip) FROM latch.attempts WHERE login = $1", key), "192.0.2.1");
    await lockOut(key);
    await assert.rejects(action(new Map(), signIn), { statusCode: 401 });
    assert.ok((await action(cookies, signIn)).token);
  });
}

test("a server action gets the device cookie only after the second factor", async () => {
  const body = { email: "two-steps@example.com", password: right, name: "A" };
  const [enrolled, cookies] = [new Map(), new Map()];
  await action(enrolled, () => api.signUpEmail({ body }));
  const { backupCodes: [code] } = await action(enrolled, (headers) => api.enableTwoFactor({ body, headers }));
  await action(cookies, () => api.signInEmail({ body }));
  assert.equal(cookies.has("__Host-device"), false);
  await action(cookies, (headers) => api.verifyBackupCode({ body: { code }, headers }));
  assert.equal(cookies.has("__Host-device"), true);
});

test("each of the app's own calls of password.verify has its own request's address", async () => {
  const { password, internalAdapter } = await auth.$context;
  const { user } = await api.signUpEmail({ body: { email: "own@example.com", password: changed, name: "A" } });
  const { password: hash } = await internalAdapter.findCredentialAccount(user.id);
  for (const host of ["192.0.2.7", "192.0.2.8"]) {
    await requests.run({ headers: new Headers({ "x-host": host }) }, () => password.verify({ hash, password: wrong }));
  }
  const seen = await admin("SELECT array_agg(host(client_ip) ORDER BY client_ip) FROM latch.attempts WHERE login LIKE '%:own@%'");
  assert.deepEqual(seen, ["192.0.2.7", "192.0.2.8"]);
});

test("a script signs in outside any request", async () => {
  const body = { email: "script@example.com", password: right, name: "A" };
  await api.signUpEmail({ body });
  assert.ok((await api.signInEmail({ body })).token);
});

test("the README's lines work for an app with no plugins", async () => {
  delete options.plugins;
  const adopted = await import("./better-auth-adopted.mjs");
  const body = { email: "nobody@example.com", password: right };
  await assert.rejects(adopted.auth.api.signInEmail({ body }), /5 failed attempts/);
});
