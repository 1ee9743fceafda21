/** @import * as Public from "../types/index.js" */
import { Proxies } from "./address.js";
import { Database } from "./database.js";
import { once } from "./once.js";
import { fitWords, fold, textOf } from "./text.js";
import { takeTurn } from "./turns.js";
import { Visit } from "./visit.js";

/**
 * @typedef {object} Claim
 * @property {boolean} compare
 * @property {string | null} attempt
 * @property {number | null} retry_after
 * @property {boolean} needs_pass
 * @property {boolean} known_device
 * @property {string} message
 */

/** @typedef {"totp" | "recovery"} CodePolicy */

const CLAIM = `SELECT compare, attempt, retry_after, needs_pass, known_device, message
  FROM latch.claim_login_attempt($1, $2, $3, $4)`;
const MAIL_POLICY = "mail";
const MESSAGE_WHEN_OFF = "The login or password is wrong.";

/**
 * Calls the gate's functions, and holds no rule. types/index.d.ts describes each method.
 * @implements {Public.Latch}
 */
export class Latch {
  #database;
  #enabled;
  #policy;
  #proxies;

  /** @param {Public.Settings} settings */
  constructor({ database = {}, policy = "login", trustedProxies = [], enabled = true, log = console.error } = {}) {
    if (typeof enabled !== "boolean") throw new TypeError("pglatch: enabled must be true or false");
    if (!Array.isArray(trustedProxies)) throw new TypeError("pglatch: trustedProxies must be an array");
    this.#enabled = enabled;
    this.#policy = policy;
    this.#proxies = new Proxies(trustedProxies, enabled ? once(log) : () => {});
    this.#database = new Database(database, log);
    this.ready().catch((error) => log(error.message));
  }

  /** @returns {Promise<void>} */
  async ready() {
    if (this.#enabled) await this.#database.check();
  }

  /**
   * @param {Public.Origin} origin
   * @returns {Visit}
   */
  visit(origin = {}) {
    return new Visit(origin, this.#proxies);
  }

  /**
   * @template User
   * @param {Visit} visit
   * @param {Public.Accounts<User>} accounts
   * @param {unknown} typedLogin
   * @param {unknown} typedPassword
   * @param {Public.CheckOptions} options
   * @returns {Promise<Public.Verdict<User>>}
   */
  async checkPassword(visit, accounts, typedLogin, typedPassword, options = {}) {
    const { signedIn = false, remember = true, loginName = "email" } = options;
    const login = textOf(typedLogin, "login");
    const password = textOf(typedPassword, "password");
    const found = await accounts.find(login);
    if (!this.#enabled) {
      const user = await compare(accounts, found, password);
      if (user) return { ok: true, user, knownDevice: false };
      return { ok: false, message: MESSAGE_WHEN_OFF, retryAfter: null, needsPass: false };
    }
    const key = found ? checkedKey(accounts.key(found)) : fold(login);
    const token = visit.cookie.tokenFor(key);

    // A known device has a budget of its own, so it does not wait behind strangers.
    return takeTurn(JSON.stringify([this.#policy, key, token]), async () => {
      let claim = await this.#claim(visit, key, token, this.#policy);
      if (!claim.compare && claim.needs_pass && (signedIn || await visit.solvedCaptcha() === true)) {
        claim = await this.#claim(visit, key, await this.#call("issue_pass", key), this.#policy);
      }
      const message = fitWords(claim.message, signedIn ? null : loginName);
      if (!claim.compare && claim.retry_after !== null) {
        return { ok: false, message, retryAfter: claim.retry_after, needsPass: claim.needs_pass };
      }
      // A hash that was read before the claim may have been reset since.
      const current = await accounts.find(login);
      const mayCompare = claim.compare && current && accounts.key(current) === key;
      const user = await compare(accounts, mayCompare ? current : null, password);
      if (!user || !await this.clear(claim)) return { ok: false, message, retryAfter: null, needsPass: false };
      if (remember && !claim.known_device) await this.rememberDevice(visit, key);
      return { ok: true, user, knownDevice: claim.known_device };
    });
  }

  /**
   * @param {Visit} visit
   * @param {string} key
   * @param {() => Public.Awaitable<boolean>} isRight
   * @param {Public.CodeOptions} options
   * @returns {Promise<Public.CodeVerdict>}
   */
  async checkCode(visit, key, isRight, { recovery = false } = {}) {
    const refusal = { ok: /** @type {const} */ (false), message: "The code is wrong.", retryAfter: null };
    if (!this.#enabled) return await isRight() === true ? { ok: true } : refusal;
    // Every user base shares the policies for codes, so the key says which this is.
    const claim = await this.claimCode(visit, `${this.#policy}:${checkedKey(key)}`, recovery ? "recovery" : "totp");
    if (claim.compare && await isRight() === true && await this.clear(claim)) return { ok: true };
    return { ...refusal, message: claim.message, retryAfter: claim.compare ? null : claim.retry_after };
  }

  /**
   * With `clear`, this serves a library that makes the comparison itself. Neither is public.
   * @param {Visit} visit
   * @param {string} key
   * @param {CodePolicy} policy
   * @returns {Promise<Claim>}
   */
  claimCode(visit, key, policy) {
    return this.#claim(visit, key, null, policy);
  }

  /**
   * @param {Claim} claim
   * @returns {Promise<boolean>}
   */
  async clear(claim) {
    /** @type {{cleared: boolean}} */
    const { cleared } = await this.#database.row("SELECT latch.clear_login_attempt($1) AS cleared", [claim.attempt]);
    return cleared === true;
  }

  /**
   * A client that shows no sign of being a browser may drop the cookie, so its token must evict no browser's.
   * @param {Visit} visit
   * @param {string} key
   * @returns {Promise<void>}
   */
  rememberDevice(visit, key) {
    return this.#giveToken(visit, key, visit.isBrowser ? "remember_device" : "offer_device");
  }

  /**
   * @param {Visit} visit
   * @param {string} key
   * @returns {Promise<void>}
   */
  givePass(visit, key) {
    return this.#giveToken(visit, key, "issue_pass");
  }

  /**
   * @param {string} key
   * @param {Visit} [visit]
   * @returns {Promise<void>}
   */
  async passwordChanged(key, visit) {
    if (!this.#enabled) return;
    await this.#call("reset_login", checkedKey(key));
    if (visit) await this.rememberDevice(visit, key);
  }

  /**
   * @param {Visit} visit
   * @param {unknown} email
   * @returns {Promise<boolean>}
   */
  async mayMail(visit, email) {
    const key = fold(textOf(email, "email"));
    return !this.#enabled || (await this.#claim(visit, key, null, MAIL_POLICY)).compare;
  }

  /** @returns {Promise<void>} */
  close() {
    return this.#database.close();
  }

  /**
   * @param {Visit} visit
   * @param {string} key
   * @param {string | null} token
   * @param {string} policy
   * @returns {Promise<Claim>}
   */
  #claim(visit, key, token, policy) {
    return this.#database.row(CLAIM, [key, visit.address, token, policy]);
  }

  /**
   * @param {Visit} visit
   * @param {string} key
   * @param {"issue_pass" | "remember_device" | "offer_device"} source
   * @returns {Promise<void>}
   */
  async #giveToken(visit, key, source) {
    if (!this.#enabled || !visit.setCookie) return;
    const token = await this.#call(source, checkedKey(key));
    if (token) visit.setCookie(visit.cookie.set(key, token));
  }

  /**
   * @param {"issue_pass" | "remember_device" | "offer_device" | "reset_login"} name
   * @param {string} key
   * @returns {Promise<string | null>}
   */
  async #call(name, key) {
    /** @type {{result: string | null}} */
    const { result } = await this.#database.row(`SELECT latch.${name}($1, $2) AS result`, [key, this.#policy]);
    return result;
  }
}

/**
 * Returns the user if the password is theirs. It spends one hash in every case, so that all refusals take as long.
 * @template User
 * @param {Public.Accounts<User>} accounts
 * @param {User | null | undefined} user
 * @param {string} password
 * @returns {Promise<User | null>}
 */
async function compare(accounts, user, password) {
  const hash = user && accounts.storedHash(user);
  const right = await accounts.verify(hash || accounts.dummyHash, password);
  return user && hash && right === true ? user : null;
}

/**
 * @param {unknown} key
 * @returns {string}
 */
function checkedKey(key) {
  if (typeof key !== "string" || key === "") throw new TypeError("pglatch: a user's key must be their stored login");
  return key;
}
