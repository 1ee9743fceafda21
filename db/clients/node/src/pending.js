// A sign-in that waits for its code is kept in a cookie. It holds no password: a signature over the account's hash
// stands in for that, so a new password ends it.

/** @import { Visit } from "./visit.js" */
import { createHmac, randomUUID, timingSafeEqual } from "node:crypto";

const NAME = "__Host-latch-pending";
const LIFETIME = 15 * 60; // In seconds.
const MAX_COOKIE = 4000;

/** Fills the password's field when a sign-in is run again. It proves nothing, and must never be stored. */
export const STAND_IN = randomUUID();

/**
 * @typedef {object} Pending
 * @property {string} login As it was typed.
 * @property {string} email Masked.
 * @property {string} route The sign-in route to run again.
 * @property {Record<string, unknown>} fields Its body, without secrets.
 * @property {string[]} [passwordField] The names that lead to the password in the body.
 * @property {string | null} back The app's sign-in page.
 * @property {number} expires
 * @property {string} [signature]
 */

/** @typedef {{secret: string, key: string, hash: string}} Signer */

/**
 * A sign-in that is too large for a cookie is not kept. Its code still works, and the password is then typed again.
 * @param {Visit} visit
 * @param {Signer} signer
 * @param {Omit<Pending, "expires" | "back">} signIn
 * @returns {void}
 */
export function keepPending(visit, signer, { email, ...signIn }) {
  const masked = email.replace(/^(.)[^@]*/u, "$1•••");
  const pending = { ...signIn, email: masked, back: visit.cameFrom, expires: Date.now() + LIFETIME * 1000 };
  const value = Buffer.from(JSON.stringify({ ...pending, signature: sign(visit, signer, pending) })).toString("base64url");
  if (value.length <= MAX_COOKIE) setCookie(visit, value, LIFETIME);
}

/** @type {(visit: Visit) => void} */
export const dropPending = (visit) => setCookie(visit, "", 0);

/**
 * Returns what the cookie says, which is only fit to be shown to its own browser until `isGenuine` agrees.
 * @param {Visit} visit
 * @returns {Pending | null}
 */
export function readPending(visit) {
  const [, value = ""] = new RegExp(`(?:^|;) *${NAME}=([\\w-]+)`).exec(visit.header("cookie") ?? "") ?? [];
  try {
    const pending = JSON.parse(Buffer.from(value, "base64url").toString());
    const hasText = [pending.login, pending.email, pending.signature].every((each) => typeof each === "string");
    return hasText && pending.expires > Date.now() ? pending : null;
  } catch {
    return null;
  }
}

/**
 * @param {Visit} visit
 * @param {Signer} signer
 * @param {Pending} pending
 * @returns {boolean}
 */
export function isGenuine(visit, signer, { signature = "", ...pending }) {
  const [given, expected] = [Buffer.from(signature), Buffer.from(sign(visit, signer, pending))];
  return given.length === expected.length && timingSafeEqual(given, expected);
}

/**
 * Returns a sign-in's body without passwords, its code, or a CAPTCHA's long answer.
 * @param {unknown} body
 * @param {unknown} password
 * @returns {Record<string, unknown>}
 */
export function withoutSecrets(body, password) {
  /** @type {(name: string, value: unknown) => boolean} */
  const isSecret = (name, value) => value === password || /passw|passphrase|pwd|^code$/i.test(name);
  return JSON.parse(JSON.stringify({ ...Object(body) }, (name, value) =>
    isSecret(name, value) || (/captcha|turnstile/i.test(name) && String(value).length > 200) ? undefined : value));
}

/** @type {(visit: Visit, signer: Signer, pending: Pending) => string} */
const sign = (visit, { secret, key, hash }, pending) =>
  createHmac("sha256", secret).update(JSON.stringify([NAME, visit.policy, key, hash, pending])).digest("base64url");

/** @type {(visit: Visit, value: string, maxAge: number) => void} */
const setCookie = (visit, value, maxAge) =>
  visit.setCookie?.(`${NAME}=${value}; Path=/; Max-Age=${maxAge}; Secure; HttpOnly; SameSite=Lax`);
