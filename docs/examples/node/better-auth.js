// @ts-check
// better-auth with two users and the plugin. An app would mount withSocket(toNodeHandler(auth)); this one calls
// auth.api from routes that match the other demos'.
import { betterAuth } from "better-auth";
import { memoryAdapter } from "better-auth/adapters/memory";
import { isAPIError } from "better-auth/api";
import { fromNodeHeaders } from "better-auth/node";
import express from "express";
import { latch, withSocket } from "pglatch/better-auth";
import { emails, hashOf, listen, password, send, trustedProxies, verify } from "./shared.js";

/** @type {Record<string, {password?: string, emailVerified?: boolean}[]>} */
const tables = { user: [], session: [], account: [], verification: [] };

const auth = betterAuth({
  baseURL: "http://127.0.0.1",
  secret: crypto.randomUUID(),
  database: memoryAdapter(tables),
  emailAndPassword: {
    enabled: true,
    password: {
      hash: hashOf,
      verify: (given) => verify(given.hash, given.password, tables.account.some((row) => row.password === given.hash)),
    },
    sendResetPassword: async () => console.error("mailed a reset link"),
  },
  // A real app asks its CAPTCHA's provider.
  plugins: [latch({ send, trustedProxies, captcha: (headers) => headers.get("x-captcha-response") === "solved" })],
});
for (const email of emails) await auth.api.signUpEmail({ body: { email, password, name: email } });
// Only a verified email shares its budget and devices with other apps.
for (const user of tables.user) user.emailVerified = true;

/** @type {(request: express.Request, given?: Record<string, string>) => Promise<Response>} */
function signIn(request, given = request.body ?? {}) {
  const headers = fromNodeHeaders({ ...request.headers, "x-captcha-response": given.captcha });
  const body = { email: given.email?.trim(), password: given.password, code: given.code };
  return auth.api.signInEmail({ body, headers, asResponse: true });
}

/** @type {(response: express.Response, reply: Response, done: string) => Promise<void>} */
async function answer(response, reply, done) {
  const text = reply.ok ? done : await reply.text();
  // What is not an email is nobody's login.
  response.status(text.includes('"INVALID_EMAIL"') ? 401 : reply.status).setHeaders(reply.headers).send(text);
}

const app = express().use(express.urlencoded());
app.post("/login", async (request, response) => answer(response, await signIn(request), "Signed in."));

app.get("/basic", async (request, response) => {
  const [email, ...rest] = Buffer.from(request.get("authorization")?.slice(6) ?? "", "base64").toString().split(":");
  await answer(response, await signIn(request, { email, password: rest.join(":") }), "Signed in.");
});

app.post("/code", async (request, response) => {
  const body = JSON.stringify({ login: request.body?.email });
  const asked = new Request("http://127.0.0.1/api/auth/latch/code", { method: "POST", body, headers: { "content-type": "application/json" } });
  response.sendStatus((await auth.handler(asked)).status);
});

app.post("/password", async (request, response) => {
  const signedIn = await signIn(request);
  if (!signedIn.ok) return answer(response, signedIn, "");
  const session = signedIn.headers.getSetCookie().map((header) => header.split(";")[0]);
  await answer(response, await auth.api.changePassword({
    body: { currentPassword: request.body.password, newPassword: request.body.new_password },
    headers: fromNodeHeaders({ ...request.headers, cookie: [...session, request.get("cookie") ?? ""].join("; ") }),
    asResponse: true,
  }), "Changed.");
});

app.post("/reset", async (request, response) => {
  const body = { email: request.body?.email };
  response.json(await auth.api.requestPasswordReset({ body, headers: fromNodeHeaders(request.headers) }));
});

app.use(/** @type {express.ErrorRequestHandler} */ (error, _, response, next) => {
  if (!isAPIError(error)) return next(error);
  response.status(error.statusCode).setHeaders(new Headers(error.headers)).type("text").send(error.message);
});

listen(withSocket(/** @type {import("node:http").RequestListener} */ (app)));
