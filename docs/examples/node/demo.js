// @ts-check
// An Express app with one user, around latch.js.
import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import cookieParser from "cookie-parser";
import express from "express";
import pg from "pg";
import { passwordChanged, requirePassword } from "./latch.js";

/** @type {(password: string, salt?: string) => Promise<string>} */
const hashOf = (password, salt = randomBytes(16).toString("hex")) =>
  new Promise((resolve, reject) =>
    scrypt(password, salt, 32, { N: 4096 }, (error, key) => error ? reject(error) : resolve(`${salt}:${key.toString("hex")}`)));

const ada = { email: "ada@example.com", hash: await hashOf("correct horse battery staple") };

const pool = new pg.Pool({ connectionTimeoutMillis: 5000 });
pool.on("error", (error) => console.error("idle connection lost:", error.message));

const signIn = requirePassword(pool, {
  find: async (email) => email.trim().toLowerCase() === ada.email ? { ...ada } : undefined,
  async verify(hash, password) {
    console.error(`compared with the ${hash === ada.hash ? "stored" : "dummy"} hash`);
    return timingSafeEqual(Buffer.from(hash), Buffer.from(await hashOf(password, hash.split(":")[0])));
  },
  dummyHash: await hashOf(randomBytes(16).toString("hex")),
});

const app = express().set("trust proxy", "loopback").use(express.urlencoded(), cookieParser());
app.post("/login", signIn, (_, response) => response.send("Signed in."));
app.post("/password", signIn, async (request, response) => {
  const password = request.body.new_password;
  if (typeof password !== "string" || !password) return response.status(400).send("Send a new password.");
  ada.hash = await hashOf(password);
  await passwordChanged(pool, ada);
  response.send("Changed.");
});

const server = app.listen(Number(process.env.PORT ?? 8000), "127.0.0.1", (error) => {
  if (error) throw error;
  console.log(`http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`);
});
