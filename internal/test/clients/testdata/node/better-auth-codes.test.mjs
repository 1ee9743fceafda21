import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { twoFactor } from "better-auth/plugins";
import { auth } from "./better-auth-adopted.mjs";
import { sent, spent } from "./better-auth-app.mjs";
import { signUp, unadopted, url, variant } from "./better-auth-users.mjs";
import { admin, Browser, changed, failures, granted, liftQuotas, owner, right, wrong } from "./support.mjs";

let user, browser;
beforeEach(async () => {
  await liftQuotas();
  ({ user, browser } = await signUp());
});

const enroll = async (from = browser) => JSON.parse((await from.post("/two-factor/enable", { password: right })).text);
const keyOf = ({ id, email }) => `better-auth:${id}:${email}`;

async function halfSignedIn() {
  const from = new Browser(url);
  await from.post("/sign-in/email", { email: user.email, password: right });
  return from;
}

async function sentBy(path, body, from = browser) {
  assert.equal((await from.post(path, body)).status, 200);
  return sent.at(-1);
}
const mailed = (type) => sentBy("/email-otp/send-verification-otp", { email: user.email, type });
const posts = (path, more) => (code) =>
  browser.post(path, { email: user.email, phoneNumber: user.phoneNumber, otp: code, code, ...more });
const newEmail = () => `new-${user.email}`;

// Each returns the right code, and a way to try one.
const routes = {
  "a two-factor code at sign-in": async () => {
    await enroll();
    const from = await halfSignedIn();
    return [await sentBy("/two-factor/send-otp", {}, from), (code) => from.post("/two-factor/verify-otp", { code })];
  },
  "a backup code at sign-in": async () => [(await enroll()).backupCodes[0],
    async (code) => (await halfSignedIn()).post("/two-factor/verify-backup-code", { code })],
  "a backup code in a session": async () => [(await enroll()).backupCodes[0], posts("/two-factor/verify-backup-code")],
  "a backup code with a bearer token": async () => {
    const { backupCodes } = await enroll();
    const from = new Browser(url, { authorization: `Bearer ${browser.cookies.get("better-auth.session_token")}` });
    return [backupCodes[0], (code) => from.post("/two-factor/verify-backup-code", { code })];
  },
  "a mailed sign-in code": async () => [await mailed("sign-in"), posts("/sign-in/email-otp")],
  "a check of a mailed code": async () =>
    [await mailed("sign-in"), posts("/email-otp/check-verification-otp", { type: "sign-in" })],
  "a code that verifies an email": async () => [await mailed("email-verification"), posts("/email-otp/verify-email")],
  "a mailed reset code": async () =>
    [await mailed("forget-password"), posts("/email-otp/reset-password", { password: changed })],
  "the old email's code": async () =>
    [await mailed("email-verification"), posts("/email-otp/request-email-change", { newEmail: newEmail() })],
  "the new email's code": async () => [
    await sentBy("/email-otp/request-email-change", { newEmail: newEmail(), otp: await mailed("email-verification") }),
    posts("/email-otp/change-email", { newEmail: newEmail() })],
  "a texted code": async () => [await sentBy("/phone-number/send-otp", user), posts("/phone-number/verify")],
  "a texted reset code": async () => [
    await sentBy("/phone-number/request-password-reset", user),
    posts("/phone-number/reset-password", { newPassword: changed })],
  "a texted code that the server checks": async () => [await sentBy("/phone-number/send-otp", user),
    (code) => auth.api.consumePhoneNumberOTP({ body: { phoneNumber: user.phoneNumber, code }, asResponse: true })],
};

for (const [name, prepare] of Object.entries(routes)) {
  test(`${name} is compared only for a granted claim`, async (t) => {
    t.mock.timers.enable({ apis: ["Date"], now: Date.now() }); // Midnight UTC would start a new budget.
    const policy = name.includes("backup") ? "recovery" : "totp";
    const [code, attempt] = await prepare();
    const before = [spent.codes, await granted(policy)];
    for (let i = 0; i < 7; i++) assert.notEqual((await attempt(wrong)).status, 200);
    assert.equal((await attempt(code)).status, 429);
    assert.deepEqual([spent.codes - before[0], await granted(policy) - before[1]], [5, 5]);

    await admin("SELECT latch.unlock_all($1)", policy);
    assert.equal((await attempt(code)).status, 200);
    const key = await admin("SELECT login FROM latch.attempts WHERE policy = $1 ORDER BY at DESC LIMIT 1", policy);
    assert.equal(await failures(key, policy), 0);
  });
}

test("a right code in one's own session clears nothing of a pending sign-in", async () => {
  await enroll();
  const pending = await halfSignedIn();
  await pending.post("/two-factor/verify-backup-code", { code: wrong });
  const other = await signUp();
  const { backupCodes } = await enroll(other.browser);
  pending.cookies = new Map([...pending.cookies, ...other.browser.cookies]);
  assert.equal((await pending.post("/two-factor/verify-backup-code", { code: backupCodes[0] })).status, 200);
  assert.deepEqual([await failures(keyOf(user), "recovery"), await failures(keyOf(other.user), "recovery")], [2, 0]);
});

test("a right code that cannot be cleared makes no session", async (t) => {
  const { backupCodes } = await enroll();
  const from = await halfSignedIn();
  await owner("ALTER FUNCTION latch.clear_login_attempt RENAME TO missing");
  t.after(() => owner("ALTER FUNCTION latch.missing RENAME TO clear_login_attempt"));
  assert.equal((await from.post("/two-factor/verify-backup-code", { code: backupCodes[0] })).status, 503);
  assert.equal((await from.get("/get-session")).text, "null");
});

test("an instance without the plugin counts nothing, though it shares the routes", async () => {
  await enroll();
  browser.url = unadopted;
  assert.equal((await browser.post("/two-factor/verify-backup-code", { code: wrong })).status, 401);
  assert.equal(await failures(keyOf(user), "recovery"), 0);
});

test("a route for codes that the package does not know stops the start", async () => {
  const future = twoFactor();
  future.endpoints.verifyPush = future.endpoints.verifyTOTP;
  await assert.rejects(variant({}, { plugins: [future] }).$context, /verifyPush takes a code/);
});
