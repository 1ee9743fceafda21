// @ts-check
// What both demos have besides Latch: two users, a password hash, a mailer and a port.
import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout } from "node:timers/promises";

export const emails = ["ada@example.com", "grace@example.com"];
export const password = "correct horse battery staple";
export const trustedProxies = (process.env.TRUSTED_PROXIES ?? "").split(",").filter(Boolean);

/** @type {(typed: string, salt?: string) => Promise<string>} */
export const hashOf = (typed, salt = randomBytes(16).toString("hex")) =>
  new Promise((resolve, reject) => scrypt(typed, salt, 32, { N: 4096 }, (error, key) =>
    error ? reject(error) : resolve(`${salt}:${key.toString("hex")}`)));

/** @type {(hash: string, typed: string, stored: boolean) => Promise<boolean>} */
export async function verify(hash, typed, stored) {
  console.error(`compared with the ${stored ? "stored" : "dummy"} hash`);
  // Lets a test see how long a second request waits.
  while (typed === "slow" && existsSync(process.env.HOLD_FILE ?? "")) await setTimeout(50);
  return timingSafeEqual(Buffer.from(hash), Buffer.from(await hashOf(typed, hash.split(":")[0])));
}

/** @type {(mail: import("pglatch").Mail) => void} A real app mails `subject` and `text`, and never logs a code. */
export const send = ({ to, code }) => console.error(`mail to ${to}: your code is ${code}`);

/** @type {(handler: import("node:http").RequestListener) => void} */
export function listen(handler) {
  const server = createServer(handler).listen(Number(process.env.PORT ?? 8000), "127.0.0.1", () => {
    console.log(`http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`);
  });
}
