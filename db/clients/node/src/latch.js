/** @import * as Public from "../types/index.js" */
import { checkedKey, compare, isGenuineFor, keyFor, signerOf } from "./accounts.js";
import { Proxies } from "./address.js";
import { Database } from "./database.js";
import { unavailable } from "./errors.js";
import { emailOf, Mailer } from "./mailer.js";
import { once } from "./once.js";
import { keepPending, STAND_IN } from "./pending.js";
import { checkedFlag, codeOf, fitWords, fold, loginOf, passwordOf } from "./text.js";
import { takeTurn } from "./turns.js";
import { Visit } from "./visit.js";
import { ENGLISH } from "./words.js";

/**
 * @typedef {object} Claim
 * @property {boolean} compare
 * @property {string | null} attempt
 * @property {number | null} retry_after
 * @property {boolean} needs_pass
 * @property {boolean} known_device
 * @property {boolean} latched
 * @property {string} message
 */

/** @typedef {"totp" | "recovery"} CodePolicy */
/** @typedef {{key: string, token: string}} Redeemed */

/**
 * What only the package's own adapters pass.
 * @typedef {object} Extras
 * @property {boolean} [noSignIn] The secret is no account's password.
 * @property {boolean} [skipsSecondFactor] This way in never asks for the user's second factor, so that spares no mailed code.
 * @property {(user: any) => Promise<boolean>} [mayHaveSecondFactor] If so, the password earns no device.
 * @property {{route: string, fields: Record<string, unknown>, passwordField?: string[]}} [resumable] What to run again after the code page.
 */

const CLAIM = `SELECT compare, attempt, retry_after, needs_pass, known_device, latched, message
  FROM latch.claim_login_attempt($1, $2, $3, $4)`;
const FINISH = "SELECT outcome, code, device_token FROM latch.finish_login_attempt($1, $2, $3, $4, $5)";
const MAX_WAIVERS = 10;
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
  #mailer;
  #breached;
  #log;
  #waivers = 0;

  /** @param {Public.Settings} settings */
  constructor(settings = {}) {
    const { database = {}, policy = "login", trustedProxies = [], enabled = true, breached, log = console.error } = settings;
    if (breached !== undefined && typeof breached !== "function") throw new TypeError("pglatch: breached must be a function");
    if (!Array.isArray(trustedProxies)) throw new TypeError("pglatch: trustedProxies must be an array");
    this.#enabled = checkedFlag("enabled", enabled);
    this.#policy = policy;
    this.#breached = breached;
    this.#log = log;
    this.#mailer = new Mailer(settings);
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
    return new Visit(origin, this.#proxies, origin.policy ?? this.#policy);
  }

  /** @returns {boolean} */
  get sendsMail() {
    return this.#enabled && this.#mailer.works;
  }

  /**
   * @template User
   * @param {Visit} visit
   * @param {Public.Accounts<User>} accounts
   * @param {unknown} typedLogin
   * @param {unknown} typedPassword
   * @param {Public.CheckOptions & Extras} options
   * @returns {Promise<Public.Verdict<User>>}
   */
  async checkPassword(visit, accounts, typedLogin, typedPassword, options = {}) {
    const { signedIn = false, noSignIn = false, loginName = "email" } = options;
    const [login, password] = [loginOf(typedLogin), passwordOf(typedPassword)];
    if (!this.#enabled) {
      const user = await compare(accounts, await accounts.find(login), password);
      return user ? { ok: true, user, knownDevice: false } : refusal(MESSAGE_WHEN_OFF);
    }
    const isSignIn = !signedIn && !noSignIn;
    const redeemed = isSignIn && await this.redeem(visit, accounts, login, visit.header("latch-code") ?? options.code);
    if (redeemed) visit.keepToken(redeemed.key, redeemed.token);
    const key = await keyFor(accounts, login);
    const token = visit.cookie.tokenFor(key);

    // A known device has a budget of its own, so it does not wait behind strangers.
    return takeTurn(JSON.stringify([visit.policy, key, token]), async () => {
      let claim = await this.#claim(visit, key, token, visit.policy);
      const besieged = !claim.compare && claim.needs_pass;
      if (besieged && (signedIn || await visit.solvedCaptcha() === true)) {
        claim = await this.#claim(visit, key, await this.#call("issue_pass", key, visit.policy), visit.policy);
      }
      const refused = { ...refusal(fitWords(claim.message, signedIn ? null : loginName)), needsPass: besieged && !signedIn };
      if (!claim.compare && claim.retry_after !== null) {
        return { ...refused, retryAfter: claim.retry_after, needsPass: claim.needs_pass };
      }
      // A hash that was read before the claim may have been reset since.
      const current = await accounts.find(login);
      const candidate = claim.compare && current && accounts.key(current) === key ? current : null;
      const user = await this.#prove(visit, accounts, claim, candidate, password, isSignIn);
      if (!user) {
        if (claim.latched) this.#mailCode(visit, accounts, login, "locked", () => this.#call("code_for_lock", claim.attempt));
        return refused;
      }
      if (isSignIn) return await this.#finish(visit, accounts, claim, user, login, options) ?? refused;
      return await this.clear(claim) ? { ok: true, user, knownDevice: claim.known_device } : refused;
    });
  }

  /**
   * Returns the user if the password is theirs and may be used. The breach hook is asked for every sign-in, so that
   * neither its time nor its failure tells a right password from a wrong one.
   * @template User
   * @param {Visit} visit
   * @param {Public.Accounts<User>} accounts
   * @param {Claim} claim
   * @param {User | null} candidate
   * @param {string} password
   * @param {boolean} isSignIn
   * @returns {Promise<User | null>}
   */
  async #prove(visit, accounts, claim, candidate, password, isSignIn) {
    if (visit.resumes && password === STAND_IN) {
      return isSignIn && isGenuineFor(visit, accounts, candidate, visit.resumes) ? candidate : null;
    }
    const [user, breached] = await Promise.all([compare(accounts, candidate, password), isSignIn && this.#isBreached(password)]);
    if (!user || !breached) return user;
    this.#mailer.later(visit, async () => {
      await this.#call("mark_breached", claim.attempt);
      const to = emailOf(accounts, user);
      if (!to || !await this.mayMail(visit, to)) return;
      await (accounts.sendReset ? accounts.sendReset(user) : this.#mailer.send(visit, "breached", user, to, null));
    });
    return null;
  }

  /**
   * @param {string} password
   * @returns {Promise<boolean>}
   */
  async #isBreached(password) {
    try {
      return Boolean(await this.#breached?.(password));
    } catch (error) {
      const reason = String(Object(error).message ?? error).replaceAll(password, "…");
      this.#log(`pglatch: the breached hook failed, so nobody can sign in until it works or is removed: ${reason}`);
      throw unavailable();
    }
  }

  /**
   * Reports a right password, and does what the gate decides.
   * @template User
   * @param {Visit} visit
   * @param {Public.Accounts<User>} accounts
   * @param {Claim} claim
   * @param {User} user
   * @param {string} login
   * @param {Public.CheckOptions & Extras} options
   * @returns {Promise<Public.Verdict<User> | null>} Null for a refusal.
   */
  async #finish(visit, accounts, claim, user, login, { remember = true, resumable, skipsSecondFactor, mayHaveSecondFactor }) {
    const [key, email] = [accounts.key(user), emailOf(accounts, user)];
    const hasSecondFactor = Boolean(await accounts.hasSecondFactor?.(user));
    const secondStep = hasSecondFactor && !skipsSecondFactor;
    const earnsDevice = !hasSecondFactor && !await mayHaveSecondFactor?.(user);
    /** @type {{outcome: string, code: string | null, device_token: string | null}} */
    const { outcome, code, device_token: token } = await this.#database.row(FINISH,
      [claim.attempt, visit.trustedAddress, email !== null, secondStep, remember && earnsDevice && visit.keepsCookies]);
    if (outcome === "confirm") {
      this.#mailer.confirm(visit, user, email, code);
      if (resumable && email) keepPending(visit, signerOf(accounts, user), { ...resumable, login, email });
      return { ...refusal(ENGLISH.codeNeeded), needsCode: true };
    }
    if (outcome !== "signed_in" && outcome !== "second_step") return null;
    if (!earnsDevice && !claim.known_device) visit.dropToken(key);
    if (remember && earnsDevice) visit.keepToken(key, token);
    return { ok: true, user, knownDevice: claim.known_device };
  }

  /**
   * Spends a mailed code. It is not public.
   * @template User
   * @param {Visit} visit
   * @param {Public.Accounts<User>} accounts
   * @param {string} login
   * @param {unknown} typedCode
   * @returns {Promise<Redeemed | null>}
   */
  async redeem(visit, accounts, login, typedCode) {
    const code = codeOf(typedCode);
    if (!code || !this.#enabled) return null;
    const key = await keyFor(accounts, login);
    const token = await this.#call("redeem_code", key, code, visit.trustedAddress, visit.policy);
    return token ? { key, token } : null;
  }

  /**
   * Says whether the account still has the password that began this sign-in. It is not public.
   * @template User
   * @param {Visit} visit
   * @param {Public.Accounts<User>} accounts
   * @param {import("./pending.js").Pending} pending
   * @returns {Promise<boolean>}
   */
  async mayResume(visit, accounts, pending) {
    return isGenuineFor(visit, accounts, await accounts.find(pending.login), pending);
  }

  /**
   * @template User
   * @param {Visit} visit
   * @param {Public.Accounts<User>} accounts
   * @param {unknown} typedLogin
   * @returns {void}
   */
  requestCode(visit, accounts, typedLogin) {
    const login = loginOf(typedLogin);
    if (this.#enabled && !this.#mailer.works) this.#log("pglatch: a code was asked for: set send in latch()'s settings");
    this.#mailCode(visit, accounts, login, "requested", (key) => this.#call("request_code", key, visit.address, visit.policy));
  }

  /**
   * Even the look-up is off the request's path, so that a reply takes as long for any login.
   * @template User
   * @param {Visit} visit
   * @param {Public.Accounts<User>} accounts
   * @param {string} login
   * @param {"locked" | "requested"} kind
   * @param {(key: string) => Promise<string | null>} makeCode
   * @returns {void}
   */
  #mailCode(visit, accounts, login, kind, makeCode) {
    if (!this.sendsMail) return;
    this.#mailer.later(visit, async () => {
      const user = await accounts.find(login);
      const code = await makeCode(user ? accounts.key(user) : fold(login));
      const to = user && emailOf(accounts, user);
      if (code && to) await this.#mailer.send(visit, kind, user, to, code);
    });
  }

  /**
   * @param {Visit} visit
   * @returns {Promise<boolean>}
   */
  async needsPass(visit) {
    return this.#enabled && Boolean(await this.#call("needs_pass", visit.address, visit.policy));
  }

  /**
   * @param {string} key
   * @param {string} policy
   * @returns {Promise<void>}
   */
  async waive(key, policy = this.#policy) {
    if (!this.#enabled) return;
    if (++this.#waivers <= MAX_WAIVERS) await this.#call("waive_confirmation", checkedKey(key), "1 day", policy);
    else if (this.#waivers === MAX_WAIVERS + 1) {
      this.#log(`pglatch: this process made over ${MAX_WAIVERS} users outside a request, as an import does. ` +
        "The rest will be asked for a mailed code at their first sign-in");
    }
  }

  /**
   * @param {Visit} visit
   * @param {string} key
   * @param {() => Public.Awaitable<boolean>} isRight
   * @param {Public.CodeOptions} options
   * @returns {Promise<Public.CodeVerdict>}
   */
  async checkCode(visit, key, isRight, { recovery = false } = {}) {
    const wrong = { ok: /** @type {const} */ (false), message: "The code is wrong.", retryAfter: null };
    if (!this.#enabled) return await isRight() === true ? { ok: true } : wrong;
    // Every user base shares the policies for codes, so the key says which this is.
    const claim = await this.claimCode(visit, `${visit.policy}:${checkedKey(key)}`, recovery ? "recovery" : "totp");
    if (claim.compare && await isRight() === true && await this.clear(claim)) return { ok: true };
    return { ...wrong, message: claim.message, retryAfter: claim.compare ? null : claim.retry_after };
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
   * @param {Visit} visit
   * @param {string} key
   * @returns {Promise<void>}
   */
  rememberDevice(visit, key) {
    return this.#giveToken(visit, key, "remember_device");
  }

  /**
   * @param {Visit} visit
   * @param {string} key
   * @returns {Promise<void>}
   */
  async adoptSession(visit, key) {
    if (!visit.cookie.holds(key)) await this.#giveToken(visit, key, "adopt_session");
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
   * @param {string} policy
   * @returns {Promise<void>}
   */
  async passwordChanged(key, visit, policy = visit?.policy ?? this.#policy) {
    if (!this.#enabled) return;
    await this.#call("reset_login", checkedKey(key), policy);
    if (visit) await this.rememberDevice(visit, key);
  }

  /**
   * @param {Visit} visit
   * @param {unknown} email
   * @returns {Promise<boolean>}
   */
  async mayMail(visit, email) {
    const key = fold(loginOf(email, "email"));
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
   * @param {"issue_pass" | "remember_device" | "adopt_session"} source
   * @returns {Promise<void>}
   */
  async #giveToken(visit, key, source) {
    if (!this.#enabled || !visit.setCookie) return;
    visit.keepToken(key, await this.#call(source, checkedKey(key), visit.policy));
  }

  /**
   * @param {string} name A function of the schema latch.
   * @param {...(string | null)} values
   * @returns {Promise<string | null>}
   */
  async #call(name, ...values) {
    /** @type {{result: string | null}} */
    const { result } = await this.#database.row(`SELECT latch.${name}(${values.map((_, i) => `$${i + 1}`)}) AS result`, values);
    return result;
  }
}

/** @type {(message: string) => Public.Refusal} */
const refusal = (message) => ({ ok: false, message, retryAfter: null, needsPass: false, needsCode: false });
