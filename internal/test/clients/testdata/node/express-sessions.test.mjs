import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import express from "express";
import session from "express-session";
import { latch } from "pglatch/express";
import { database, dummyHash, find, LocalStrategy, passport, send, users, verify } from "./express-app.mjs";
import { admin, Browser, confirmStrangers, hashOf, owner, right, serve } from "./support.mjs";

const logged = [];
const settings = {
  database, send, find, verify, dummyHash, key: (user) => user.email, storedHash: (user) => user.hash,
  log: (message) => logged.push(message),
};
const gate = latch({ ...settings, policy: (request) => request.get("x-policy") ?? "login" });
passport.use(new LocalStrategy({ passReqToCallback: true, usernameField: "email" }, gate.passport));
passport.serializeUser((user, done) => done(null, user));
passport.deserializeUser((user, done) => done(null, user));

const done = (request, response) => response.json(request.user?.id ?? null);
const app = express().use(express.json(), session({ secret: crypto.randomUUID(), resave: false, saveUninitialized: false }));
app.post("/before-latch", (request, response) => {
  request.session.passport = { user: request.body };
  response.end();
});
app.use(passport.session());
app.post("/sign-up", (request, _, next) => request.login(request.body, next), done);
app.post("/token", (request, _, next) => request.logIn(request.body, { session: false }, next), done);
app.post("/login", passport.authenticate("local"), done).get("/", done);
const url = await serve(app);

let user;
beforeEach(async () => {
  user = { id: `user${users.length}`, email: `user${users.length}@example.com`, hash: hashOf(right), emailVerified: true };
  users.push(user);
  await confirmStrangers();
});

async function arriving(path, sessionUser = user, headers = {}) {
  const browser = new Browser(url, headers);
  await browser.post(path, sessionUser);
  await browser.get("/");
  return browser;
}
const signIn = async (browser) => (await browser.post("/login", { email: user.email, password: right })).status;

for (const path of ["/sign-up", "/before-latch"]) {
  test(`${path}: a Passport session makes its browser known, once`, async () => {
    for (const sessionUser of [user, { id: user.id, username: user.email }]) {
      assert.equal(await signIn(await arriving(path, sessionUser)), 200);
    }
    const browser = await arriving(path);
    assert.ok(browser.cookies.delete("__Host-device"));
    assert.equal((await browser.get("/")).text, `"${user.id}"`);
    assert.equal(await signIn(browser), 403);
  });

  test(`${path}: not for a namesake in another user base, an unverified email or a second factor`, async () => {
    for (const namesake of [{ ...user, hash: "another" }, { id: "another", email: user.email }, { email: user.email }]) {
      assert.equal((await arriving(path, namesake)).device, undefined);
    }
    for (const fields of [{ emailVerified: undefined }, { emailVerified: "false" }, { emailVerified: true, totpSecret: "JBSWY3DP" }]) {
      assert.equal((await arriving(path, Object.assign(user, fields))).device, undefined);
    }
  });
}

test("a sign-in without a session makes no browser known", async () => {
  assert.equal((await arriving("/token")).device, undefined);
});

test("nor does one by an Authorization header", async () => {
  assert.equal((await arriving("/sign-up", user, { authorization: "Bearer token" })).device, undefined);
});

test("a session that is renewed, or that turns into another user's, earns no device", async () => {
  const admin = { ...user, id: "admin", email: "admin@example.com" };
  for (const first of [user, admin]) {
    const browser = await arriving("/before-latch", first);
    browser.cookies.delete("__Host-device");
    await browser.post("/sign-up", user);
    assert.equal((await browser.get("/")).text, `"${user.id}"`);
    assert.equal(browser.device, undefined);
  }
});

test("after all devices were revoked, a sign-up earns one and an old session does not", async () => {
  await admin("INSERT INTO latch.policies (name) VALUES ('revoked')");
  await admin("SELECT latch.revoke_all_devices('revoked')");
  assert.equal((await arriving("/before-latch", user, { "x-policy": "revoked" })).device, undefined);
  assert.equal(await signIn(await arriving("/sign-up", user, { "x-policy": "revoked" })), 200);
});

test("a sign-up succeeds while the gate is down", async (t) => {
  await owner("ALTER FUNCTION latch.remember_device RENAME TO missing");
  t.after(() => owner("ALTER FUNCTION latch.missing RENAME TO remember_device"));
  assert.equal((await new Browser(url).post("/sign-up", user)).text, `"${user.id}"`);
  assert.match(logged.join(), /not made known/);
});

test("an unverified email earns a device with trustEmails, or under a key of the app's own", async () => {
  user.emailVerified = false;
  for (const more of [{ trustEmails: true }, { key: ({ id }) => `shop:${id}` }]) {
    const only = user;
    const { form } = latch({ ...settings, ...more, find: (login) => login === only.email ? only : null });
    const browser = await arriving("/sign-up");
    browser.url = await serve(express().use(express.json()).post("/login", form(), done));
    assert.equal(await signIn(browser), 200);
  }
});
