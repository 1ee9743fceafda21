import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { latch } from "pglatch/better-auth";
import { auth } from "./better-auth-adopted.mjs";
import { database, options, sent, spent, toNodeHandler } from "./better-auth-app.mjs";
import { setColumn, signUp, unadopted, url, variant } from "./better-auth-users.mjs";
import {
  admin, besiege, Browser, changed, dryRun, failures, hashOf, liftQuotas, lockOut, owner, right, serve, wrong,
} from "./support.mjs";

let user, browser;
beforeEach(async () => {
  await liftQuotas();
  ({ user, browser } = await signUp());
  sent.length = 0;
});
const signIn = (password, from = new Browser(url)) => from.post("/sign-in/email", { email: user.email, password });
const policyText = /5 failed attempts/;

async function hashesOf(work) {
  const before = spent.hashes;
  return { ...await work(), hashes: spent.hashes - before };
}

for (const [path, field, unknown, words] of [
  ["/sign-in/email", "email", "nobody@example.com", /Invalid email or password/],
  ["/sign-in/username", "username", "nobody", /Invalid username or password/],
  ["/sign-in/phone-number", "phoneNumber", "+15550199", /Invalid phone number or password/],
]) {
  const attempt = (login, password) => hashesOf(() => new Browser(url).post(path, { [field]: login, password }));

  test(`${path} answers alike for a wrong password, a lock and an unknown login`, async () => {
    assert.equal((await attempt(user[field], right)).status, 200);
    const refusal = await attempt(user[field], wrong);
    assert.deepEqual([refusal.status, refusal.hashes], [401, 1]);
    assert.match(refusal.text, policyText);
    assert.match(refusal.text, words);
    assert.deepEqual(await attempt(unknown, wrong), refusal);
    assert.deepEqual([await failures(user.email), await failures(unknown)], [1, 1]);
    await lockOut(user.email);
    assert.deepEqual(await attempt(user[field], right), refusal);
  });

  test(`${path} answers a siege alike for every login`, async () => {
    await besiege();
    const refusal = await attempt(user[field], right);
    assert.deepEqual([refusal.status, refusal.waits, refusal.hashes], [429, true, 0]);
    assert.match(refusal.text, /VERIFICATION_REQUIRED/);
    assert.deepEqual(await attempt(unknown, right), refusal);
  });

  test(`${path} counts a user who has no password, and refuses a NUL`, async () => {
    await options.database.query('DELETE FROM account WHERE "userId" = $1', [user.id]);
    const { status, hashes } = await attempt(user[field], right);
    assert.deepEqual([status, hashes, await failures(user.email)], [401, 1, 1]);
    assert.equal((await attempt(`${user[field]}\0`, right)).status, 400);
  });
}

for (const path of [
  "/change-password", "/verify-password", "/delete-user", "/two-factor/enable", "/two-factor/disable",
  "/two-factor/get-totp-uri", "/two-factor/generate-backup-codes",
]) {
  test(`${path} is counted like a sign-in, and never besieged`, async () => {
    const prove = (password) => browser.post(path, { password, currentPassword: password, newPassword: changed });
    if (/disable|uri|codes/.test(path)) await browser.post("/two-factor/enable", { password: right });
    await besiege();
    for (let i = 0; i < 12; i++) assert.equal((await prove(wrong)).status, 400);
    assert.equal(await failures(user.email), 5);
    assert.match((await prove(right)).text, /Invalid password\. After 5 failed attempts/);
    await admin("SELECT latch.unlock_login($1)", user.email);
    assert.equal((await prove(right)).status, 200);
  });
}

for (const [ask, finish] of [
  ["/request-password-reset", "/reset-password"],
  ["/email-otp/request-password-reset", "/email-otp/reset-password"],
  ["/forget-password/email-otp", "/email-otp/reset-password"],
  ["/email-otp/send-verification-otp", "/email-otp/reset-password"],
  ["/phone-number/request-password-reset", "/phone-number/reset-password"],
]) {
  test(`${ask} is limited, and its reset lets only that browser through a siege`, async () => {
    const [earlier, resetting] = [new Browser(url), new Browser(url)];
    await signIn(right, earlier);
    await lockOut(user.email);
    await besiege();
    const replies = [];
    for (let i = 0; i < 8; i++) replies.push(await resetting.post(ask, { ...user, type: "forget-password" }));
    for (const reply of replies) assert.deepEqual(reply, replies[0]);
    assert.equal(sent.length, 3);
    const body = { ...user, token: sent[2], otp: sent[2], password: changed, newPassword: changed };
    assert.equal((await resetting.post(finish, body)).status, 200);
    assert.equal(await failures(user.email), 0);
    assert.equal((await signIn(changed, resetting)).status, 200);
    assert.equal((await signIn(changed, earlier)).status, 429);
  });
}

test("an admin who sets a password lifts the lock, and gets no token", async () => {
  const boss = await signUp();
  await setColumn(boss.user.id, "role", "admin");
  await lockOut(user.email);
  await boss.browser.post("/admin/set-user-password", { userId: user.id, newPassword: changed });
  assert.equal(boss.browser.device, undefined);
  assert.equal((await signIn(changed)).status, 200);
});

test("a device is remembered after the second factor, wherever the plugin is listed", async () => {
  const { backupCodes } = JSON.parse((await browser.post("/two-factor/enable", { password: right })).text);
  const listedFirst = await serve(toNodeHandler(variant({ address: () => "192.0.2.1" })));
  for (const each of [new Browser(url), new Browser(`${listedFirst}/api/auth`)]) {
    for (let round = 0; round < 2; round++) { // In the second, the cookie holds a token that was reset.
      await admin("SELECT latch.end_siege(), latch.reset_login($1)", user.email);
      assert.match((await signIn(right, each)).text, /twoFactorRedirect/);
      assert.ok(!each.device);
      await each.post("/two-factor/verify-backup-code", { code: backupCodes.pop() });
      await besiege();
      assert.equal((await signIn(right, each)).status, 200);
    }
  }
});

test("a password that is replaced while the claim waits does not sign in", async () => {
  await besiege();
  const captcha = async () => {
    await options.database.query('UPDATE account SET password = $2 WHERE "userId" = $1', [user.id, hashOf(changed)]);
    return true;
  };
  const body = { email: user.email, password: right };
  await assert.rejects(variant({ captcha }).api.signInEmail({ body }), { statusCode: 401 });
});

test("the app's own call of password.verify is counted", async () => {
  const { password } = await auth.$context;
  const hash = hashOf(user.id);
  await options.database.query('UPDATE account SET password = $2 WHERE "userId" = $1', [user.id, hash]);
  assert.equal(await password.verify({ hash, password: wrong }), false);
  assert.equal(await failures(user.email), 1);
  assert.equal(await password.verify({ hash, password: user.id }), true);
});

test("a hash that is no account's password has a budget of its own", async () => {
  const { password } = await auth.$context;
  const verify = (pin, typed) => password.verify({ hash: hashOf(pin), password: typed });
  assert.equal(await verify("1234", "1234"), true);
  for (let i = 0; i < 5; i++) assert.equal(await verify("1234", wrong), false);
  assert.deepEqual([await verify("1234", "1234"), await verify("5678", "5678")], [false, true]);
});

test("a later plugin's own password.verify is gated", async () => {
  const verify = async ({ password }) => password === changed;
  const legacy = { id: "legacy", init: ({ password }) => ({ context: { password: { ...password, verify } } }) };
  const { api } = variant({}, { plugins: [legacy] });
  const body = { email: user.email, password: changed };
  assert.ok((await api.signInEmail({ body })).token);
  await lockOut(user.email);
  await assert.rejects(api.signInEmail({ body }), policyText);
});

test("listed twice, it refuses to start", async () => {
  await assert.rejects(variant({}, { plugins: [latch({ database })] }).$context, /listed twice/);
});

test("an unverified email has its own budget and devices", async () => {
  const verifiedDevice = new Browser(url);
  await signIn(right, verifiedDevice);
  await setColumn(user.id, "emailVerified", false);
  await lockOut(user.email);
  const own = new Browser(url);
  assert.equal((await signIn(right, own)).status, 200);
  await own.post("/change-password", { currentPassword: right, newPassword: changed });
  assert.equal(await failures(user.email), 5);

  for (let i = 0; i < 5; i++) await signIn(wrong);
  assert.equal(await failures(`better-auth:${user.id}:${user.email}`), 5);
  assert.equal((await signIn(changed, verifiedDevice)).status, 401);
  assert.equal((await signIn(changed, own)).status, 200);
});

test("with trustEmails, an unverified email keeps the devices that it had", async () => {
  await signIn(right, browser);
  await setColumn(user.id, "emailVerified", false);
  await lockOut(user.email);
  browser.url = `${await serve(toNodeHandler(variant({ trustEmails: true, address: () => "192.0.2.1" })))}/api/auth`;
  assert.equal((await signIn(right, new Browser(browser.url))).status, 401);
  assert.equal((await signIn(right, browser)).status, 200);
});

test("a reset that also verifies the email lets its browser through a siege", async () => {
  await setColumn(user.id, "emailVerified", false);
  await besiege();
  const resetting = new Browser(url);
  await resetting.post("/email-otp/request-password-reset", user);
  await resetting.post("/email-otp/reset-password", { email: user.email, otp: sent[0], password: changed });
  assert.equal((await signIn(changed, resetting)).status, 200);
});

test("a reset gives a user with a second factor one way through a siege, and no device", async () => {
  await browser.post("/two-factor/enable", { password: right });
  await besiege();
  const resetting = new Browser(url);
  await resetting.post("/request-password-reset", user);
  await resetting.post("/reset-password", { token: sent[0], newPassword: changed });
  const cookies = new Map(resetting.cookies);
  assert.match((await signIn(changed, resetting)).text, /twoFactorRedirect/);
  assert.equal((await signIn(changed, Object.assign(resetting, { cookies }))).status, 429);
});

test("a dry run refuses nobody and drops no mail", async () => {
  const { backupCodes } = JSON.parse((await browser.post("/two-factor/enable", { password: right })).text);
  await dryRun();
  await besiege();
  const stranger = new Browser(url);
  for (let i = 0; i < 8; i++) {
    assert.equal((await signIn(wrong, stranger)).status, 401);
    assert.equal((await browser.post("/two-factor/verify-backup-code", { code: wrong })).status, 401);
    await stranger.post("/request-password-reset", user);
  }
  assert.equal(sent.length, 8);
  await signIn(right, stranger);
  assert.equal((await stranger.post("/two-factor/verify-backup-code", { code: backupCodes[0] })).status, 200);
});

test("a session outlives the plugin's removal", async () => {
  const signedIn = new Browser(url);
  await signIn(right, signedIn);
  signedIn.url = unadopted;
  assert.equal(JSON.parse((await signedIn.get("/get-session")).text).user.id, user.id);
});

test("the address is the socket's, or the host's, or said to be unknown", async () => {
  const logged = [];
  const log = (message) => logged.push(message);
  let count = 0;
  const addressAt = async (base) => {
    const email = `visitor${++count}@example.com`;
    await new Browser(base, { "x-forwarded-for": "203.0.113.5", "x-host": "192.0.2.1" })
      .post("/sign-in/email", { email, password: wrong });
    return admin("SELECT host(client_ip) FROM latch.attempts WHERE login = $1", email);
  };
  const hosted = async (settings) => `${await serve(toNodeHandler(variant(settings)))}/api/auth`;
  assert.equal(await addressAt(url), "127.0.0.1");
  assert.equal(await addressAt(await hosted({ address: (headers) => headers.get("x-host"), log })), "192.0.2.1");
  assert.deepEqual(logged, []);
  assert.equal(await addressAt(await hosted({ log })), null);
  assert.match(logged.join(), /withSocket/);
});

test("without the gate, every login gets a 503 and no session", async (t) => {
  await owner("ALTER FUNCTION latch.claim_login_attempt RENAME TO missing");
  t.after(() => owner("ALTER FUNCTION latch.missing RENAME TO claim_login_attempt"));
  const stranger = new Browser(url);
  const refusal = await signIn(right, stranger);
  assert.deepEqual([refusal.status, stranger.cookies.size], [503, 0]);
  assert.deepEqual(await stranger.post("/sign-in/email", { email: "nobody@example.com", password: right }), refusal);
});

test("it works with better-auth's own hash", async () => {
  const { api } = variant({}, { emailAndPassword: { enabled: true } });
  const body = { email: "scrypt@example.com", password: right, name: "A" };
  await api.signUpEmail({ body });
  await assert.rejects(api.signInEmail({ body: { ...body, password: wrong } }), policyText);
  await assert.rejects(api.signInEmail({ body: { ...body, email: "nobody@example.com" } }), policyText);
  assert.ok((await api.signInEmail({ body })).token);
});

test("switched off, it needs no schema", async () => {
  const { api } = variant({ database: process.env.EMPTY_URL, enabled: false });
  assert.ok((await api.signInEmail({ body: { email: user.email, password: right } })).token);
});
