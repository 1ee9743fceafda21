import { LatchError } from "./errors.js";

// Far above any real login or password. The gate has its own, lower limit for logins.
const MAX_LENGTH = 4096;

/**
 * Returns what a person typed, if PostgreSQL and a hash function can take it. JSON may deliver any type.
 * @param {unknown} value
 * @param {string} name
 * @returns {string}
 */
export function textOf(value, name) {
  if (typeof value !== "string" || value === "") throw new LatchError(400, `The ${name} is missing, or is not text.`);
  if (value.length > MAX_LENGTH) throw new LatchError(400, `The ${name} is over ${MAX_LENGTH} characters.`);
  if (value.includes("\0")) throw new LatchError(400, `The ${name} holds a NUL.`);
  return value;
}

/**
 * Fits the shipped refusal, "Invalid email or password", to what the person was asked for.
 * @param {string} message
 * @param {string | null} loginName Null if only a password was asked for.
 * @returns {string}
 */
export function fitWords(message, loginName) {
  return message.replace(/^Invalid email or password/, () => `Invalid ${loginName ? `${loginName} or ` : ""}password`);
}

/**
 * Returns the key under which a login that matches no account is counted.
 * @param {string} login
 * @returns {string}
 */
export function fold(login) {
  return login.trim().toLowerCase();
}
