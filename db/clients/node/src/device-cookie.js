import { createHash } from "node:crypto";

const NAME = "__Host-device";
const ENTRY = /^[\w-]{1,128}(~[0-9a-f]{16})?$/;
const MAX_ENTRIES = 20;
const MAX_AGE = 400 * 24 * 60 * 60; // The longest that browsers allow. The policy decides when a token expires.

/**
 * A browser's device tokens, newest first, as TOKEN~TAG joined by dots. The tag says which account a token is for
 * without naming it. Latch's packages for other languages read the same cookie.
 */
export class DeviceCookie {
  /** @type {string[]} */
  #entries;

  /** @param {string} cookieHeader */
  constructor(cookieHeader) {
    const pair = cookieHeader.split(";").map((each) => each.trim()).find((each) => each.startsWith(`${NAME}=`)) ?? "";
    this.#entries = pair.slice(NAME.length + 1).split(".").filter((entry) => ENTRY.test(entry)).slice(0, MAX_ENTRIES);
  }

  /**
   * A token without a tag was set before the app adopted this package, and may be anyone's.
   * @param {string} key
   * @returns {string | null}
   */
  tokenFor(key) {
    const entry = this.#entries.find((each) => fits(each, key)) ?? this.#entries.find((each) => !each.includes("~"));
    return entry ? tokenOf(entry) : null;
  }

  /**
   * @param {string} key
   * @returns {boolean}
   */
  holds(key) {
    return this.#entries.some((entry) => fits(entry, key));
  }

  /**
   * Replaces or drops the key's token, and returns the Set-Cookie header.
   * @param {string} key
   * @param {string | null} token
   * @returns {string}
   */
  set(key, token) {
    const others = this.#entries.filter((entry) => !fits(entry, key));
    this.#entries = (token ? [entryFor(key, token), ...others] : others).slice(0, MAX_ENTRIES);
    return `${NAME}=${this.#entries.join(".")}; Path=/; Max-Age=${MAX_AGE}; Secure; HttpOnly; SameSite=Lax`;
  }
}

/** @type {(key: string, token: string) => string} */
const entryFor = (key, token) => `${token}~${createHash("sha256").update(`${token}~${key}`).digest("hex").slice(0, 16)}`;

/** @type {(entry: string) => string} */
const tokenOf = (entry) => entry.replace(/~.*/, "");

/** @type {(entry: string, key: string) => boolean} */
const fits = (entry, key) => entry === entryFor(key, tokenOf(entry));
