import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { beforeEach, test } from "node:test";
import session from "express-session";
import { latch } from "pglatch/express";
import { gate } from "./express-adopted.mjs";
import { app, database, dummyHash, find, LocalStrategy, passport, users, verify } from "./express-app.mjs";
import { besiege, Browser, dryRun, failures, hashOf, liftQuotas, lockOut, right, serve, wrong } from "./support.mjs";

const settings = { database, find, verify, dummyHash, key: (user) => user.email, storedHash: (user) => user.hash };
const done = (_, response) => response.send("Done.");

app.set("env", "test");
app.post("/passport", passport.authenticate("local", { session: false }), done);
app.post("/confirm", async (request, response) => {
  response.json(await gate.checkPassword(request, user.email, request.body.password, { signedIn: true }));
});
app.post("/by-name", gate.form({ login: "username" }), done);
app.post("/code", async (request, response) => {
  response.json(await gate.checkCode(request, user, () => request.body.code === "123456", request.body));
});
app.post("/reset", (request, response) => gate.passwordChanged(request, user).then(() => done(request, response)));
app.post("/mail", async (request, response) => response.json(await gate.mayMail(request, user.email)));

passport.serializeUser(({ id }, next) => next(null, id));
passport.deserializeUser(async (id, next) => next(null, await find(id)));
app.use("/site", session({ secret: crypto.randomUUID(), resave: false, saveUninitialized: true }), passport.session());
app.post("/site/login", passport.authenticate("local", { failureRedirect: "/site", failureMessage: true }), done);
app.get("/site", (request, response) => response.json({ id: request.user?.id, message: request.session.messages?.pop() }));
app.post("/two-steps", latch({ ...settings, hasSecondFactor: () => true }).form(), done);
app.post("/broken", latch({ ...settings, verify: () => Promise.reject() }).form(), done);
app.post("/off", latch({ ...settings, database: process.env.EMPTY_URL, enabled: false }).form(), done);
const url = await serve(app);

let user, browser;
beforeEach(async () => {
  user = { id: `user${users.length}`, email: `user${users.length}@example.com`, hash: hashOf(right) };
  users.push(user);
  browser = new Browser(url);
  await liftQuotas();
});
const post = (path, password, from = browser) => from.post(path, { email: user.email, username: user.id, password });

test("the generated pages still work", async () => {
  assert.match(await (await fetch(url)).text(), /Welcome to Express/);
  assert.equal((await fetch(`${url}/users`)).status, 200);
});

test("CommonJS can require the package", () => {
  assert.equal(createRequire(import.meta.url)("pglatch/express").latch, latch);
});

test("the form and Passport share the budget of the stored key", async () => {
  assert.equal((await post("/login", right)).text, `Hello, ${user.id}`);
  for (const path of ["/login", "/passport", "/passport", "/login", "/passport"]) {
    assert.equal((await post(path, wrong, new Browser(url))).status, 401);
  }
  assert.equal((await post("/passport", right, new Browser(url))).status, 401);
  assert.equal((await post("/passport", right)).status, 200);
});

test("Passport remembers a device, and answers a siege with 429", async () => {
  await post("/passport", right);
  await besiege();
  const { status, waits } = await post("/passport", right, new Browser(url));
  assert.deepEqual([status, waits], [429, true]);
  assert.equal((await post("/passport", right)).status, 200);
});

test("with failureRedirect, every refusal ends on the app's own page", async () => {
  await browser.get("/site");
  const shown = async (password) => JSON.parse((await post("/site/login", password)).text).message;
  assert.match(await shown(wrong), /^Invalid username or password\. After 5/);
  assert.match(await shown("a\0"), /holds a NUL/);
  await besiege();
  assert.match(await shown(right), /needs a further check/);
});

test("a refusal names what was asked for", async () => {
  assert.match((await post("/login", wrong)).text, /^Invalid email or password\./);
  assert.match((await post("/by-name", wrong)).text, /^Invalid username or password\./);
  assert.match(JSON.parse((await post("/confirm", wrong)).text).message, /^Invalid password\./);
});

test("a session outlives the gate's removal", async (t) => {
  await post("/site/login", right);
  passport.use(new LocalStrategy((login, password, next) => next(null, false)));
  t.after(() => passport.use(new LocalStrategy({ passReqToCallback: true }, gate.passport)));
  assert.equal(JSON.parse((await browser.get("/site")).text).id, user.id);
});

test("a dry run refuses nobody and drops no mail", async () => {
  await dryRun();
  await besiege();
  for (let i = 0; i < 8; i++) {
    assert.equal((await post("/passport", wrong)).status, 401);
    assert.equal((await browser.post("/mail", {})).text, "true");
    await browser.post("/code", { code: wrong });
  }
  assert.equal((await post("/passport", right)).status, 200);
  assert.equal(JSON.parse((await browser.post("/code", { code: "123456" })).text).ok, true);
});

test("someone who is signed in is counted, and never besieged", async () => {
  await besiege();
  assert.equal(JSON.parse((await post("/confirm", wrong)).text).ok, false);
  assert.equal(await failures(user.email), 1);
  assert.equal(JSON.parse((await post("/confirm", right)).text).ok, true);
});

test("what is not text is a 400, and is not counted", async () => {
  for (const password of [7, [right], { length: 1 }, "a\0", "a".repeat(5000)]) {
    for (const path of ["/login", "/passport"]) assert.equal((await post(path, password)).status, 400);
  }
  assert.equal(await failures(user.email), 0);
});

test("the dummy's password signs in no user who lacks a hash", async () => {
  user.hash = null;
  assert.equal((await post("/login", "the dummy's secret")).status, 401);
});

test("a callback that fails signs nobody in", async () => {
  assert.equal((await post("/broken", right)).status, 500);
});

test("a password alone gives no token to a user with a second factor", async () => {
  assert.equal((await post("/two-steps", right)).status, 200);
  assert.equal(browser.device, undefined);
});

test("by default, a user with a TOTP secret gets a device only for a right code", async () => {
  user.totpSecret = "JBSWY3DP";
  for (const path of ["/login", "/passport"]) assert.equal((await post(path, right)).status, 200);
  await browser.post("/code", { code: wrong });
  assert.equal(browser.device, undefined);
  await browser.post("/code", { code: "123456" });
  await lockOut(user.email);
  assert.equal((await post("/passport", right)).status, 200);
});

test("backup codes have their own budget", async () => {
  for (let i = 0; i < 5; i++) await browser.post("/code", { code: wrong, recovery: true });
  assert.ok(JSON.parse((await browser.post("/code", { code: "123456", recovery: true })).text).retryAfter > 0);
  assert.equal(await failures(`login:${user.email}`, "recovery"), 5);
  assert.equal(JSON.parse((await browser.post("/code", { code: "123456" })).text).ok, true);
});

test("a reset gives a user with a second factor one way through a siege, and no device", async () => {
  user.mfa_enabled = true;
  await besiege();
  await browser.post("/reset", {});
  const cookies = new Map(browser.cookies);
  assert.equal((await post("/login", right)).status, 200);
  assert.equal((await post("/login", right, Object.assign(browser, { cookies }))).status, 429);
});

test("switched off, it still compares", async () => {
  await lockOut(user.email);
  assert.equal((await post("/off", wrong)).status, 401);
  assert.equal((await post("/off", right)).status, 200);
});

test("a missing setting is named", () => {
  for (const name of ["find", "key", "storedHash", "verify", "dummyHash"]) {
    assert.throws(() => latch({ ...settings, [name]: undefined }), new RegExp(name));
  }
});
