import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import express from "express";
import { pwnedPassword } from "hibp";
import { latch } from "pglatch/express";
import { database, dummyHash, find, LocalStrategy, passport, users, verify } from "./express-app.mjs";
import {
  admin, besiege, Browser, changed, confirmStrangers, failures, hashOf, lockOut, mails, mockBreaches, nextMail, right, send, serve,
  until, wrong,
} from "./support.mjs";

const base = { database, send, find, verify, dummyHash, key: (user) => user.email, storedHash: (user) => user.hash };

async function site(settings = {}) {
  const logged = [];
  const gate = latch({ ...base, log: (message) => logged.push(message), ...settings });
  const app = express().set("env", "test").use(express.json(), express.urlencoded({ extended: true }), gate.pages());
  const done = ({ body, query }, response) => response.json({ body, query });
  passport.use("nested", new LocalStrategy(
    { passReqToCallback: true, usernameField: "user[email]", passwordField: "user[password]" }, gate.passport));
  app.post("/nested", passport.authenticate("nested", { session: false }), done).post("/login", gate.form(), done);
  app.get("/basic", gate.basic(), done).get("/captcha", async (request, response) => response.json(await gate.needsPass(request)));
  app.post("/current", async (request, response) =>
    response.json(await gate.checkPassword(request, user.email, request.body.password, { signedIn: true })));
  const url = await serve(app);
  return { gate, logged, api: (headers) => new Browser(url, headers), browser: (headers) => new Browser(url, { accept: "text/html", ...headers }) };
}

// A gate in an app that has not seen a sign-in and ends with a catch-all.
latch({ ...base, policy: "shop" });
const untouched = await serve(express().use((_, response) => response.sendStatus(404)));
const usual = await site();

let user, form;
beforeEach(async () => {
  user = { id: `user${users.length}`, email: `user${users.length}@example.com`, hash: hashOf(right) };
  users.push(user);
  form = { email: user.email, password: right };
  await confirmStrangers();
});

async function waiting(browser = usual.browser(), path = "/login", body = form) {
  const { code } = await nextMail(user, () => browser.post(path, body));
  return { browser, entry: { login: user.email, code, form: crypto.randomUUID() } };
}

test("the page needs no route, and no earlier sign-in", async () => {
  const reply = await fetch(`${untouched}/latch/shop/code?back=//elsewhere.example`);
  assert.equal(reply.headers.get("cache-control"), "no-store");
  assert.doesNotMatch(await reply.text(), /elsewhere|Not Found/);
});

test("an API client gets a documented error, and repeats its request with the code", async () => {
  const client = usual.api({ "user-agent": "Call 555-0100 Firefox/1 Linux" });
  let reply;
  const mail = await nextMail(user, async () => reply = await client.post("/login", form));
  const { code, methods } = JSON.parse(reply.text);
  assert.deepEqual([reply.status, code, methods, client.cookies.size], [403, "SECOND_FACTOR_REQUIRED", ["mail"], 0]);
  assert.match(mail.text, /Firefox on Linux, at 127\.0\.0\.1/);
  assert.doesNotMatch(mail.text, /555-0100/);
  const authorization = `Basic ${btoa(`${user.email}:${right}`)}`;
  assert.equal((await usual.api({ authorization, accept: "text/html" }).get("/basic")).status, 403);
  assert.equal((await usual.api({ authorization, "latch-code": mail.code }).get("/basic")).status, 200);
});

test("after the code the app's route gets its own fields, and no password", async () => {
  const { browser, entry } = await waiting(undefined, "/login?next=/cart", { ...form, remember: "on", new_password: changed });
  assert.doesNotMatch(atob(browser.cookies.get("__Host-latch-pending").replaceAll("-", "+").replaceAll("_", "/")), /horse|passphrase/);
  assert.match((await browser.get("/latch/code")).text, /u•••@example\.com/);
  const { text } = await browser.post("/latch/code", entry);
  assert.deepEqual(JSON.parse(text), { body: { email: user.email, remember: "on" }, query: { next: "/cart" } });
});

test("Passport's nested fields come through the page", async () => {
  const { browser, entry } = await waiting(undefined, "/nested", { user: form });
  assert.deepEqual(JSON.parse((await browser.post("/latch/code", entry)).text).body, { user: { email: user.email } });
});

test("a second click signs in too, but the code is no use in another form", async () => {
  const { browser, entry } = await waiting();
  const cookies = new Map(browser.cookies);
  const click = (fields) => Object.assign(usual.browser(), { cookies: new Map(cookies) }).post("/latch/code", fields);
  for (const { text } of await Promise.all([click(entry), click(entry)])) assert.equal(JSON.parse(text).body.email, user.email);
  assert.equal((await click({ ...entry, form: "another" })).status, 400);
});

for (const [name, spoil] of Object.entries({
  "a new password": () => { user.hash = hashOf(changed); },
  "a disabled account": () => { user.hash = null; },
  "a quarter of an hour": (_, t) => t.mock.timers.enable({ apis: ["Date"], now: Date.now() + 901_000 }),
  "an altered cookie": ({ cookies }) => {
    const pending = JSON.parse(Buffer.from(cookies.get("__Host-latch-pending"), "base64url"));
    cookies.set("__Host-latch-pending", Buffer.from(JSON.stringify({ ...pending, expires: pending.expires + 1 })).toString("base64url"));
  },
})) {
  test(`${name} ends a sign-in that waits`, async (t) => {
    const { browser, entry } = await waiting();
    spoil(browser, t);
    assert.match((await browser.post("/latch/code", entry)).text, /Sign in with your password/);
  });
}

test("another site cannot send the form, and what is typed stays text", async () => {
  const { browser, entry } = await waiting();
  assert.equal((await usual.browser({ "sec-fetch-site": "cross-site" }).post("/latch/code", entry)).status, 403);
  assert.equal((await usual.browser({ origin: "https://elsewhere.example" }).post("/latch/code", entry)).status, 403);
  assert.doesNotMatch((await usual.browser().post("/latch/code", { login: '"><script>' })).text, /<script>/);
  await nextMail(user, () => browser.post("/latch/code", { login: user.email, step: "again" }));
  assert.equal((await browser.post("/latch/code", entry)).status, 200);
});

test("the page is restyled and translated", async () => {
  const words = (languages) => languages.startsWith("de") ? { mailMe: "Code senden" } : undefined;
  const { browser } = await site({ words, layout: ({ body }) => `<shop>${body}</shop>` });
  assert.match((await browser({ "accept-language": "de" }).get("/latch/code")).text, /^<shop>.*Code senden/s);
});

test("no code is asked of a second factor, an account with no email, a waiver or a current password", async () => {
  for (const settings of [{ hasSecondFactor: () => true }, { email: () => null }]) {
    assert.equal((await (await site(settings)).api().post("/login", form)).status, 200);
  }
  assert.equal(JSON.parse((await usual.api().post("/current", form)).text).ok, true);
  await usual.gate.waive(user);
  assert.equal((await usual.api().post("/login", form)).status, 200);
  assert.equal((await usual.api().post("/login", form)).status, 403);
});

test("HTTP Basic has no second step, so a second factor spares no code there", async () => {
  const { api } = await site({ hasSecondFactor: () => true });
  const authorization = `Basic ${btoa(`${user.email}:${right}`)}`;
  const { code } = await nextMail(user, async () => assert.equal((await api({ authorization }).get("/basic")).status, 403));
  assert.equal((await api({ authorization, "latch-code": code }).get("/basic")).status, 200);
});

test("a field that only looks like a second factor spares no code", async () => {
  for (const [field, value] of [["otp", "481516"], ["twoFactor", { enabled: false }]]) {
    const { api } = await site({ find: () => ({ ...user, [field]: value }) });
    assert.equal((await api().post("/login", form)).status, 403);
  }
});

test("an app that cannot mail fails closed, and names the fix", async () => {
  const noSend = await site({ send: undefined });
  assert.equal((await noSend.api().post("/login", form)).status, 503);
  assert.match(noSend.logged.join(), /set send/);
  const noEmail = await site({ find: () => ({ hash: user.hash }), key: () => user.id });
  assert.equal((await noEmail.api().post("/login", form)).status, 503);
  assert.match(noEmail.logged.join(), /set send and email/);
});

test("a failure to send is logged without the code, which only development prints", async (t) => {
  const { api, logged } = await site({ send: ({ text }) => Promise.reject(new Error(`refused ${text}`)) });
  await api().post("/login", form);
  await until(() => logged.length);
  assert.match(logged[0], /send failed.*Your code is CODE/);
  t.after(() => delete process.env.NODE_ENV);
  process.env.NODE_ENV = "development";
  const development = await site({ send: undefined });
  await development.api().post("/login", form);
  await until(() => development.logged.length);
  assert.equal((await development.api().post("/login", { ...form, code: development.logged[0].split(" ").pop() })).status, 200);
});

test("a breached password gets the usual refusal and a mail, and can still be changed", async (t) => {
  const service = await mockBreaches(t, right);
  const { api } = await site({ breached: (password) => pwnedPassword(password) });
  const refusal = await api().post("/login", { ...form, password: wrong });
  const mail = await nextMail(user, async () => assert.deepEqual(await api().post("/login", form), refusal));
  assert.deepEqual([mail.kind, service.asked, await failures(user.email)], ["breached", 2, 2]);
  assert.equal(JSON.parse((await api().post("/current", form)).text).ok, true);
  service.isDown = true;
  const down = await api().post("/login", form);
  assert.deepEqual([down.status, await api().post("/login", { ...form, password: wrong })], [503, down]);
});

test("the policy is chosen for each request", async () => {
  await admin("INSERT INTO latch.policies (name, confirm_strangers) VALUES ('api', false)");
  const { api } = await site({ policy: (request) => request.get("x-policy") });
  await lockOut(user.email);
  assert.equal((await api({ "x-policy": "login" }).post("/login", form)).status, 401);
  assert.equal((await api({ "x-policy": "api" }).post("/login", form)).status, 200);
  assert.equal((await api().post("/login", form)).status, 500);
  assert.equal(mails.some(({ to }) => to === user.email), false);
});

test("the CAPTCHA is on show from the first page, and after a typo", async () => {
  const { gate, api } = await site({ captcha: () => true });
  assert.equal((await api().get("/captcha")).text, "false");
  await besiege();
  assert.equal((await api().get("/captcha")).text, "true");
  const visit = gate.client.visit({ solvedCaptcha: () => true });
  const { needsPass, retryAfter } = await gate.client.checkPassword(visit, base, user.email, wrong);
  assert.deepEqual([needsPass, retryAfter], [true, null]);
});
