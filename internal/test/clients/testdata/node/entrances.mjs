// Serves better-auth and Passport for the Go tests, and counts the comparisons that they make with a stored secret.
// It prints its URL. The package connects to GATE_URL.
import { createServer } from "node:http";
import { createOTP } from "@better-auth/utils/otp";
import { betterAuth } from "better-auth";
import { memoryAdapter } from "better-auth/adapters/memory";
import { symmetricDecrypt } from "better-auth/crypto";
import { nextCookies } from "better-auth/next-js";
import { fromNodeHeaders, toNodeHandler } from "better-auth/node";
import { twoFactor, username } from "better-auth/plugins";
import express from "express";
import session from "express-session";
import { requests } from "next/headers.js";
import passport from "passport";
import { Strategy as LocalStrategy } from "passport-local";
import { latch as plugin, withSocket } from "pglatch/better-auth";
import { latch } from "pglatch/express";
import { hashOf, right } from "./support.mjs";

const database = process.env.GATE_URL;
const compared = { passwords: 0, codes: 0 };

function verify(hash, password) {
  if (hash === hashOf(right)) compared.passwords++;
  return hash === hashOf(password);
}

const secret = crypto.randomUUID();
const tables = { user: [], session: [], account: [], verification: [], twoFactor: [] };
const auth = betterAuth({
  baseURL: "http://127.0.0.1", secret, logger: { disabled: true }, database: memoryAdapter(tables),
  emailAndPassword: {
    enabled: true, password: { hash: async (typed) => hashOf(typed), verify: async (it) => verify(it.hash, it.password) },
  },
  plugins: [username(), twoFactor({ skipVerificationOnEnable: true }), nextCookies(), plugin({ database })],
});
await auth.api.signUpEmail({ body: { email: "mary@example.com", username: "mary", name: "Mary", password: right } });
const enrolling = await auth.api.signUpEmail({
  body: { email: "grace@example.com", name: "Grace", password: right }, returnHeaders: true,
});
await auth.api.enableTwoFactor({ body: { password: right }, headers: { cookie: enrolling.headers.get("set-cookie") } });
const totpSecret = await symmetricDecrypt({ key: secret, data: tables.twoFactor[0].secret });

// To compare a TOTP, better-auth imports the secret as an HMAC key.
const importKey = crypto.subtle.importKey.bind(crypto.subtle);
crypto.subtle.importKey = (format, key, ...rest) => {
  if (format === "raw" && Buffer.from(key).toString() === totpSecret) compared.codes++;
  return importKey(format, key, ...rest);
};
async function currentCode() {
  const before = compared.codes;
  const code = await createOTP(totpSecret).totp();
  compared.codes = before;
  return code;
}

const users = [
  { name: "joan", email: "joan@example.com", hash: hashOf(right) },
  { name: "grace", email: "grace@example.com", hash: hashOf(right), totpSecret },
];
const find = (login) => users.find((user) => [user.name, user.email].includes(login.toLowerCase()));
const gate = latch({
  database, find, verify, dummyHash: hashOf(secret), key: (user) => user.email, storedHash: (user) => user.hash,
});
passport.use(new LocalStrategy({ passReqToCallback: true }, gate.passport));
passport.serializeUser((user, done) => done(null, user.name));
passport.deserializeUser((name, done) => done(null, find(name)));

const app = express();
app.all("/api/auth/*path", toNodeHandler(auth));
app.use(express.json());
app.get("/compared/:kind", (request, response) => response.json(compared[request.params.kind]));
app.get("/code", async (_, response) => response.send(await currentCode()));

// A server action, whose cookies reach the browser only through nextCookies.
app.post("/action", (request, response) => requests.run({
  headers: fromNodeHeaders(request.headers), cookies: { set: (name, value) => response.cookie(name, value) },
}, () => auth.api.signInEmail({ body: request.body }).then(
  () => response.send("Signed in."), (error) => response.status(error.statusCode).send(error.message))));

app.use("/passport", session({ secret, resave: false, saveUninitialized: false }), passport.session());
app.post("/passport", passport.authenticate("local", {
  successRedirect: "/passport", failureRedirect: "/passport", failureMessage: true,
}));
app.post("/passport/code", async (request, response) => {
  const verdict = await gate.checkCode(request, request.user, () => createOTP(totpSecret).verify(request.body.code));
  request.session.gaveCode = verdict.ok;
  response.redirect("/passport");
});
app.get("/passport", ({ user, session }, response) =>
  response.send(user && (!user.totpSecret || session.gaveCode) ? "Signed in." : `Sign in. ${session.messages}`));

const server = createServer(withSocket(app)).listen(0, "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${server.address().port}`);
});
