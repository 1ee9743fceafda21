// @ts-check
// An Express app with two users, behind pglatch/express.
import express from "express";
import { latch } from "pglatch/express";
import { emails, hashOf, listen, password, send, trustedProxies, verify } from "./shared.js";

const users = new Map();
for (const email of emails) users.set(email, { email, hash: await hashOf(password) });

const gate = latch({
  /** @type {(email: string) => {email: string, hash: string} | undefined} */
  find: (email) => users.get(email.trim().toLowerCase()),
  key: (user) => user.email,
  storedHash: (user) => user.hash,
  verify: (hash, typed) => verify(hash, typed, [...users.values()].some((user) => user.hash === hash)),
  dummyHash: await hashOf(crypto.randomUUID()),
  captcha: (request) => request.body?.captcha === "solved", // A real app asks its CAPTCHA's provider.
  send,
  trustedProxies,
});

const app = express().use(express.urlencoded());
app.post("/login", gate.form(), (_, response) => response.send("Signed in."));
app.get("/basic", gate.basic(), (_, response) => response.send("Signed in."));

app.post("/code", (request, response) => {
  gate.requestCode(request, request.body?.email);
  response.status(202).send("If that email has an account, a code is on its way.");
});

app.post("/password", gate.form(), async (request, response) => {
  const chosen = request.body.new_password;
  if (typeof chosen !== "string" || !chosen) return response.status(400).send("Send a new password.");
  response.locals.user.hash = await hashOf(chosen);
  await gate.passwordChanged(request, response.locals.user);
  response.send("Changed.");
});

app.post("/reset", async (request, response) => {
  const email = request.body?.email;
  if (await gate.mayMail(request, email) && users.has(email.trim().toLowerCase())) console.error("mailed a reset link");
  response.send("If that email has an account, a link is on its way.");
});

listen(app);
