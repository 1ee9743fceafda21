import { LatchError } from "./errors.js";

// Far above any real login or password. The gate has its own, lower limit for logins.
const MAX_LOGIN_CHARACTERS = 1024;
const MAX_PASSWORD_BYTES = 4096;
const CODE_LENGTH = 12;

/**
 * @param {unknown} value
 * @param {string} name
 * @returns {string}
 */
export function loginOf(value, name = "login") {
  const login = textOf(value, name);
  if ([...login].length > MAX_LOGIN_CHARACTERS) {
    throw new LatchError(400, `The ${name} is over ${MAX_LOGIN_CHARACTERS} characters.`);
  }
  return login;
}

/**
 * @param {unknown} value
 * @returns {string}
 */
export function passwordOf(value) {
  const password = textOf(value, "password");
  if (Buffer.byteLength(password) > MAX_PASSWORD_BYTES) {
    throw new LatchError(400, `The password is over ${MAX_PASSWORD_BYTES} bytes.`);
  }
  return password;
}

/**
 * Returns null for what cannot be a mailed code, such as the app's own TOTP in a field of the same name.
 * @param {unknown} value
 * @returns {string | null}
 */
export function codeOf(value) {
  const code = typeof value === "string" ? value.replace(/[^0-9a-z]/gi, "") : "";
  return code.length === CODE_LENGTH ? code : null;
}

/**
 * A function of the request that returns nothing must not fall back on another user base's policy.
 * @param {unknown} policy
 * @returns {string}
 */
export function checkedPolicy(policy) {
  if (typeof policy !== "string" || policy === "") throw new TypeError("pglatch: policy must return a policy's name");
  return policy;
}

/**
 * A setting that is read from the environment is text, and "false" is truthy.
 * @param {string} name
 * @param {unknown} value
 * @returns {boolean}
 */
export function checkedFlag(name, value) {
  if (typeof value !== "boolean") throw new TypeError(`pglatch: ${name} must be true or false`);
  return value;
}

/**
 * Returns the value if a link to it stays on this site.
 * @param {unknown} value
 * @returns {string | null}
 */
export function localPath(value) {
  return typeof value === "string" && /^\/(?![/\\])[!-~]{0,1500}$/.test(value) ? value : null;
}

/**
 * Returns what a person typed, if PostgreSQL and a hash function can take it. JSON may deliver any type.
 * @param {unknown} value
 * @param {string} name
 * @returns {string}
 */
function textOf(value, name) {
  if (typeof value !== "string" || value === "") throw new LatchError(400, `The ${name} is missing, or is not text.`);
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
