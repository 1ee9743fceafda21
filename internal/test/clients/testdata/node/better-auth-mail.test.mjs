import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { APIError, createAuthEndpoint, createAuthMiddleware } from "better-auth/api";
import { nextCookies } from "better-auth/next-js";
import { magicLink, phoneNumber } from "better-auth/plugins";
import { requests } from "next/headers.js";
import { betterAuth, options, sent, toNodeHandler } from "./better-auth-app.mjs";
import { setColumn, signUp, unadopted, url, variant } from "./better-auth-users.mjs";
import {
  admin, besiege, Browser, changed, confirmStrangers, hashOf, lockOut, mockBreaches, nextMail, right, send, serve, until, wrong,
} from "./support.mjs";

const hosted = async (auth) => `${await serve(toNodeHandler(auth))}/api/auth`;
const site = (more) => hosted(variant({ send, address: () => "192.0.2.1" }, more));
const page = { accept: "text/html", "sec-fetch-site": "same-origin" };

// This browser's session began before any request reached the plugin.
const [old, outlived] = [await signUp(), await signUp()];

let user, browser, body;
beforeEach(async () => {
  await confirmStrangers();
  ({ user, browser } = await signUp());
  body = { email: user.email, password: right };
  sent.length = 0;
});
const signIn = (from = new Browser(url), more = {}) => from.post("/sign-in/email", { ...body, ...more });
const sessionOf = async (from) => JSON.parse((await from.get("/get-session")).text);

test("a session from before the plugin makes its browser known once, unless it outlived a reset", async () => {
  await new Browser(unadopted).post("/request-password-reset", outlived.user);
  await new Browser(unadopted).post("/reset-password", { token: sent[0], newPassword: changed });
  assert.ok(await sessionOf(outlived.browser));
  assert.equal(outlived.browser.device, undefined);
  await sessionOf(old.browser);
  assert.equal((await signIn(old.browser, { email: old.user.email })).status, 200);
  const later = await signUp();
  await sessionOf(later.browser);
  assert.equal(later.browser.device, undefined);
});

async function ageSession() {
  await options.database.query('UPDATE session SET "createdAt" = $2 WHERE "userId" = $1', [user.id, new Date(0)]);
  await options.database.query('UPDATE account SET "updatedAt" = $2 WHERE "userId" = $1', [user.id, new Date(0)]);
}

test("an old session cannot fetch a second device", async () => {
  await ageSession();
  await sessionOf(browser);
  assert.ok(browser.cookies.delete("__Host-device"));
  await sessionOf(browser);
  assert.equal(browser.device, undefined);
});

test("an old session earns no device after all devices were revoked", async () => {
  await admin("INSERT INTO latch.policies (name) VALUES ('revoked')");
  await admin("SELECT latch.revoke_all_devices('revoked')");
  await ageSession();
  browser.url = await hosted(variant({ policy: "revoked" }));
  assert.ok(await sessionOf(browser));
  assert.equal(browser.device, undefined);
});

test("a client gets a documented error and no session, and then sends the code", async () => {
  const stranger = new Browser(url);
  let reply;
  const { code } = await nextMail(user, async () => reply = await signIn(stranger));
  const error = JSON.parse(reply.text);
  assert.deepEqual([reply.status, error.code, error.methods, error.url], [403, "SECOND_FACTOR_REQUIRED", ["mail"], "/api/auth/latch/code"]);
  assert.deepEqual([await sessionOf(stranger), stranger.device], [null, undefined]);
  assert.equal((await signIn(stranger, { code })).status, 200);
});

test("a form goes to the page, after which hooks, rememberMe and callbackURL apply", async () => {
  const signedIn = [];
  const after = createAuthMiddleware(async ({ path, context }) => void (context.newSession && signedIn.push(path)));
  const laptop = new Browser(await site({ hooks: { after } }), page);
  const { code } = await nextMail(user, async () => assert.match((await laptop.post("/sign-in/username",
    { username: user.username, password: right, rememberMe: false, callbackURL: "/api/auth/ok" })).text, /name="code"/));
  assert.equal((await laptop.post("/latch/code", { login: user.username, code })).text, '{"ok":true}');
  assert.deepEqual([signedIn, (await sessionOf(laptop)).user.id], [["/sign-in/username"], user.id]);
  assert.ok(laptop.cookies.has("better-auth.dont_remember"));
});

test("a user who is banned while the code is on its way is not signed in", async () => {
  const laptop = new Browser(url, page);
  const { code } = await nextMail(user, () => signIn(laptop));
  await setColumn(user.id, "banned", true);
  assert.match((await laptop.post("/latch/code", { login: user.email, code })).text, /banned/);
  assert.equal(await sessionOf(laptop), null);
});

test("a server action's sign-in is finished on the page", async () => {
  const auth = variant({ send, address: () => "192.0.2.1" }, { plugins: [nextCookies()] });
  const laptop = new Browser(await hosted(auth), page);
  const request = { headers: new Headers({ origin: "http://127.0.0.1" }), cookies: laptop.cookies };
  const { code } = await nextMail(user, () => assert.rejects(requests.run(request, () => auth.api.signInEmail({ body })), { statusCode: 403 }));
  await laptop.post("/latch/code", { login: user.email, code });
  assert.equal((await sessionOf(laptop)).user.id, user.id);
});

test("a user with a second factor is asked for that alone", async () => {
  await browser.post("/two-factor/enable", { password: right });
  const stranger = new Browser(url);
  assert.match((await signIn(stranger)).text, /twoFactorRedirect/);
  assert.equal(stranger.device, undefined);
});

test("a plugin's own sign-in, which the second factor does not follow, asks for a mailed code", async () => {
  await browser.post("/two-factor/enable", { password: right });
  const signInAtTill = createAuthEndpoint("/sign-in/till", { method: "POST" }, ({ body: { password }, context }) =>
    context.internalAdapter.findCredentialAccount(user.id).then(({ password: hash }) => context.password.verify({ hash, password })));
  await options.database.query('UPDATE account SET password = $2 WHERE "userId" = $1', [user.id, hashOf(user.id)]);
  const base = await site({ plugins: [...options.plugins, { id: "till", endpoints: { signInAtTill } }] });
  const attempt = (headers) => new Browser(base, headers).post("/sign-in/till", { password: user.id });
  const { code } = await nextMail(user, async () => assert.equal((await attempt()).status, 403));
  assert.equal((await attempt({ "latch-code": code })).text, "true");
});

test("a browser that the two-factor plugin trusts becomes known again, wherever the plugin is listed", async () => {
  const { backupCodes } = JSON.parse((await browser.post("/two-factor/enable", { password: right })).text);
  for (const laptop of [new Browser(url), new Browser(await site())]) {
    await signIn(laptop);
    await laptop.post("/two-factor/verify-backup-code", { code: backupCodes.pop(), trustDevice: true });
    await admin("SELECT latch.reset_login($1)", user.email);
    assert.doesNotMatch((await signIn(laptop)).text, /twoFactorRedirect/);
    await lockOut(user.email);
    assert.equal((await signIn(laptop)).status, 200);
    await admin("SELECT latch.unlock_login($1)", user.email);
  }
});

test("no code is asked of an email that better-auth made up", async () => {
  const getTempEmail = (number) => `${number}@Phone.example.com`;
  const base = await site({ plugins: [phoneNumber({ signUpOnVerification: { getTempEmail } })] });
  const attempt = async () => (await new Browser(base).post("/sign-in/phone-number", { ...user, password: right })).status;
  assert.equal(await attempt(), 403);
  for (const email of [getTempEmail(user.phoneNumber).toLowerCase(), "0x1@siwe.placeholder.invalid"]) {
    await setColumn(user.id, "email", email);
    assert.equal(await attempt(), 200);
  }
});

test("a sign-in without its request's headers names the fix", async () => {
  const logged = [];
  await assert.rejects(variant({ send, log: (message) => logged.push(message) }).api.signInEmail({ body }), { statusCode: 403 });
  assert.match(logged.join(), /pass headers to auth\.api/);
});

test("a sign-up that makes no session makes its browser known, but not for an email that is taken", async () => {
  const more = { emailAndPassword: { ...options.emailAndPassword, autoSignIn: false } };
  const newcomer = { email: "no-session@example.com" };
  const laptop = new Browser(await site(more));
  await laptop.post("/sign-up/email", { ...body, ...newcomer, name: "A" });
  assert.equal((await signIn(laptop, newcomer)).status, 200);
  for (const trustEmails of [false, true]) {
    const thief = new Browser(await hosted(variant({ send, trustEmails, address: () => "192.0.2.1" }, more)));
    await thief.post("/sign-up/email", { ...body, name: "A" });
    assert.equal(thief.device.length, laptop.device.length);
    assert.equal((await signIn(thief)).status, 403);
  }
});

test("a browser that signs up is known, also once it has verified its email", async () => {
  const emailVerification = { sendOnSignUp: true, sendVerificationEmail: async ({ token }) => sent.push(token) };
  const laptop = new Browser(await site({ emailVerification }));
  body.email = "newcomer@example.com";
  await laptop.post("/sign-up/email", { ...body, name: "A" });
  assert.equal((await signIn(laptop)).status, 200);
  await laptop.get(`/verify-email?token=${sent[0]}&callbackURL=/`);
  assert.equal((await signIn(laptop)).status, 200);
  assert.equal((await signIn()).status, 403);
});

test("a magic link makes its browser known, unless it is wrong or a second factor is owed", async () => {
  const base = await site({ plugins: [...options.plugins, magicLink({ sendMagicLink: ({ token }) => sent.push(token) })] });
  async function follow(suffix = "") {
    const laptop = new Browser(base);
    await laptop.post("/sign-in/magic-link", { email: user.email });
    await laptop.get(`/magic-link/verify?callbackURL=/&token=${sent.at(-1)}${suffix}`);
    return laptop;
  }
  assert.equal((await follow("x")).device, undefined);
  assert.equal((await signIn(await follow())).status, 200);
  await browser.post("/two-factor/enable", { password: right });
  assert.equal((await follow()).device, undefined);
});

test("a script's first users need no code, and an import is told that the rest do", async () => {
  const logged = [];
  const { api } = variant({ send, log: (message) => logged.push(message) });
  for (let i = 0; i < 12; i++) await api.signUpEmail({ body: { email: `seed${i}@example.com`, password: right, name: "A" } });
  assert.equal((await signIn(undefined, { email: "seed0@example.com" })).status, 200);
  assert.equal((await signIn(undefined, { email: "seed11@example.com" })).status, 403);
  assert.match(logged.join(), /over 10 users/);
});

test("a username gets a code for a lock, and a siege is shown before any attempt", async () => {
  await lockOut(user.email);
  assert.match((await signIn()).text, /code by mail at \/api\/auth\/latch\/code/);
  const laptop = new Browser(url, page);
  const { code } = await nextMail(user, () => laptop.post("/latch/code", { login: user.username }));
  await laptop.post("/latch/code", { login: user.username, code });
  assert.equal((await signIn(laptop)).status, 200);
  assert.equal((await laptop.get("/latch/status")).text, '{"needsPass":false}');
  await besiege();
  assert.equal((await laptop.get("/latch/status")).text, '{"needsPass":true}');
});

test("with the README's lines, a breached password gets the usual refusal and a reset link", async (t) => {
  await mockBreaches(t, right);
  const { plugins } = await import("./better-auth-breaches-adopted.mjs");
  const stranger = new Browser(await hosted(betterAuth({ ...options, plugins })));
  assert.deepEqual(await signIn(stranger), await signIn(stranger, { password: wrong }));
  await until(() => sent.length);
  assert.match((await stranger.post("/reset-password", { token: sent[0], newPassword: right })).text, /PASSWORD_COMPROMISED/);
  await stranger.post("/reset-password", { token: sent[0], newPassword: changed });
  assert.equal((await signIn(stranger, { password: changed })).status, 200);
});

test("the app's and other plugins' hooks can hash on the sign-in route", async () => {
  const hashes = [];
  const handler = createAuthMiddleware(async ({ context }) => void hashes.push(await context.password.hash("x")));
  const plugins = [{ id: "later", hooks: { before: [{ matcher: () => true, handler }] } }];
  const { api } = variant({ email: () => null }, { hooks: { before: handler, after: handler }, plugins });
  assert.ok((await api.signInEmail({ body })).token);
  await assert.rejects(api.signInEmail({ body: { ...body, email: "nobody@example.com" } }), /5 failed attempts/);
  assert.deepEqual(hashes, Array(6).fill(hashOf("x")));
});

test("a hook that would store the password after the page stores nothing", async () => {
  const before = createAuthMiddleware(async ({ body: given, context }) => {
    if (given?.password && await context.password.hash(given.password) !== hashOf(right)) throw new APIError("GONE");
  });
  const laptop = new Browser(await site({ hooks: { before } }), page);
  const { code } = await nextMail(user, () => signIn(laptop));
  assert.match((await laptop.post("/latch/code", { login: user.email, code })).text, /Sign in with your password/);
  assert.equal((await signIn(laptop)).status, 200);
});
