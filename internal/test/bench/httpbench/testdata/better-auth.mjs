// @ts-check
// Serves better-auth on a free loopback port, with Latch's argon2id parameters, and prints its origin once it is ready.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";

import { hash, verify } from "@node-rs/argon2";
import { betterAuth } from "better-auth";
import { getMigrations } from "better-auth/db/migration";
import { toNodeHandler } from "better-auth/node";
import pg from "pg";

/** @type {{databaseUrl: string, emails: string[], password: string, argon2: import("@node-rs/argon2").Options}} */
const { databaseUrl, emails, password, argon2 } = JSON.parse(process.env.SETTINGS ?? "");

const server = createServer().listen(0, "127.0.0.1");
server.keepAliveTimeout = 0; // Connections stay open while the others are measured.
await once(server, "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
const origin = `http://127.0.0.1:${port}`;

/** @type {import("better-auth").BetterAuthOptions} */
const options = {
  baseURL: origin,
  secret: randomBytes(32).toString("hex"),
  database: new pg.Pool({ connectionString: databaseUrl }),
  telemetry: { enabled: false },
  rateLimit: { enabled: false },
  logger: { level: "error" },
  emailAndPassword: {
    enabled: true,
    autoSignIn: false,
    password: {
      hash: (typed) => hash(typed, argon2), // The library's default variant is argon2id.
      verify: (given) => verify(given.hash, given.password),
    },
  },
};
await (await getMigrations(options)).runMigrations();

const auth = betterAuth(options);
await Promise.all(emails.map((email) => auth.api.signUpEmail({ body: { name: email, email, password } })));

server.on("request", toNodeHandler(auth));
console.log(origin);
