// A TypeScript app's use of the installed declarations. It is compiled and never run.
import { betterAuth } from "better-auth";
import { toNodeHandler } from "better-auth/node";
import { username } from "better-auth/plugins";
import express from "express";
import { Latch, type Accounts } from "pglatch";
import { latch as plugin, withSocket } from "pglatch/better-auth";
import { latch } from "pglatch/express";

declare const accounts: Accounts<{ email: string }>;

const auth = betterAuth({ plugins: [username(), plugin({ captcha: (headers) => headers.has("x-captcha") })] });
await auth.api.signInUsername({ body: { username: "ada", password: "secret" } });
express().all("/api/auth/*path", withSocket(toNodeHandler(auth))).post("/login", latch(accounts).form());

const client = new Latch({ database: { host: "localhost" } });
const verdict = await client.checkPassword(client.visit(), accounts, "ada", "secret");
// @ts-expect-error A refusal has no user.
console.log(verdict.user);
if (verdict.ok) console.log(verdict.user.email);
