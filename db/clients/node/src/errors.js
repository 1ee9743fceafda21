/** @import * as Public from "../types/index.js" */

/**
 * Express's error handler reads `status` and `headers`. The message is safe to show.
 * @implements {Public.LatchError}
 */
export class LatchError extends Error {
  /**
   * @param {400 | 429 | 503} status
   * @param {string} message
   * @param {{retryAfter: number, needsPass: boolean}} [wait]
   */
  constructor(status, message, wait) {
    super(message);
    this.name = "LatchError";
    this.status = status;
    /** @type {Record<string, string>} */
    this.headers = wait ? { "Retry-After": String(wait.retryAfter) } : {};
    this.needsPass = wait?.needsPass ?? false;
  }
}

/** What a client that asks for no page is told, with a message, when a right password needs a mailed code. */
export const CODE_REQUIRED = { code: "SECOND_FACTOR_REQUIRED", methods: ["mail"] };

/** @returns {LatchError} */
export function unavailable() {
  return new LatchError(503, "Passwords cannot be checked just now. Try again later.");
}

/**
 * Throws a 429 if the verdict is a refusal that the client may know of.
 * @param {{ok: true} | Pick<Public.Refusal, "ok" | "retryAfter" | "needsPass">} verdict
 * @returns {void}
 */
export function throwIfWaiting(verdict) {
  if (verdict.ok || verdict.retryAfter === null) return;
  const { retryAfter, needsPass } = verdict;
  const message = needsPass
    ? "A new browser needs a further check just now. Solve the CAPTCHA if one is shown, or reset your password."
    : "Too many attempts. Try again later.";
  throw new LatchError(429, message, { retryAfter, needsPass });
}
