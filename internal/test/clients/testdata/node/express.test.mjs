import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { beforeEach, test } from "node:test";
import { latch } from "pglatch/express";
import { gate } from "./express-adopted.mjs";
import { app, database, dummyHash, find, passport, users, verify } from "./express-app.mjs";
import { besiege, Browser, failures, hashOf, liftQuotas, lockOut, right, serve, wrong } from "./support.mjs";

const settings = { database, find, verify, dummyHash, key: (user) => user.email, storedHash: (user) => user.hash };
const done = (_, response) => response.send("Done.");

app.set("env", "test");
app.post("/passport", passport.authenticate("local", { session: false }), done);
app.post("/confirm", async (request, response) => {
  response.json(await gate.checkPassword(request, user.email, request.body.password, { signedIn: true }));
});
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
