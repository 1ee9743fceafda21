/** @import { Accounts, Mail, Settings } from "../types/index.js" */
/** @import { Visit } from "./visit.js" */
import { LatchError } from "./errors.js";
import { Outbox } from "./outbox.js";
import { ENGLISH, fill } from "./words.js";

// The first that fits names the browser, since each also claims to be those after it.
const BROWSERS = { Edge: /Edg/, Opera: /OPR/, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /Safari/ };
const SYSTEMS = { Android: /Android/, iOS: /iPhone|iPad/, Windows: /Windows/, macOS: /Mac OS/, Linux: /Linux/ };

/** Words each mail, and hands it to the app's `send` off the request's path. */
export class Mailer {
  #send;
  #log;
  #words;
  #prints = process.env.NODE_ENV === "development";
  // Anyone can fill the second queue, which must not hold up a code that a right password earned.
  #earned;
  #others;

  /** @param {Settings} settings */
  constructor({ send, words, log = console.error }) {
    if (send !== undefined && typeof send !== "function") throw new TypeError("pglatch: send must be a function");
    this.#send = send;
    this.#log = log;
    // A stranger may cause a mail, so their language does not choose its words.
    this.#words = { ...ENGLISH, ...typeof words === "function" ? words("") : words };
    this.#earned = new Outbox(log);
    this.#others = new Outbox(log);
  }

  /** @returns {boolean} */
  get works() {
    return this.#send !== undefined || this.#prints;
  }

  /**
   * Mails the code that a right password earned, or throws if this app could never deliver it.
   * @param {Visit} visit
   * @param {unknown} user
   * @param {string | null | undefined} to
   * @param {string | null} code Null if enough were mailed.
   * @returns {void}
   */
  confirm(visit, user, to, code) {
    if (!this.works || !to) {
      this.#log(`pglatch: a new browser needs a mailed code, and was refused: set ${to ? "send" : "send and email"} ` +
        "in latch()'s settings, or turn the policy's confirm_strangers off");
      throw new LatchError(503, "This sign-in needs a mailed code, but the site is not set up to send one.");
    }
    if (code) visit.inBackground(this.#earned.add(() => this.send(visit, "confirm", user, to, code)));
  }

  /**
   * @param {Visit} visit
   * @param {() => Promise<unknown>} job
   * @returns {void}
   */
  later(visit, job) {
    visit.inBackground(this.#others.add(job));
  }

  /**
   * @param {Visit} visit
   * @param {Mail["kind"]} kind
   * @param {unknown} user
   * @param {string} to
   * @param {string | null} code
   * @returns {Promise<void>}
   */
  async send(visit, kind, user, to, code) {
    const facts = { code, browser: browserOf(visit.header("user-agent") ?? ""), address: visit.trustedAddress };
    const text = fill(this.#words[`${kind}Mail`], { ...facts, address: facts.address ?? "an unknown address" });
    if (this.#prints && code) this.#log(`pglatch: in development, the code for ${JSON.stringify(to)} is ${code}`);
    try {
      await this.#send?.({ to, subject: this.#words[`${kind}Subject`], text, kind, user, ...facts });
    } catch (error) {
      // A mail service may quote the mail in its error.
      const reason = String(Object(error).message ?? error);
      this.#log(`pglatch: send failed, so a new browser cannot sign in: ${code ? reason.replaceAll(code, "CODE") : reason}` +
        ". Check the mail service that send uses, or let one person in with latch.waive_confirmation");
    }
  }
}

/**
 * Returns null for a user who has no email, and undefined if it is not known where the app keeps emails.
 * @template User
 * @param {Accounts<User>} accounts
 * @param {User} user
 * @returns {string | null | undefined}
 */
export function emailOf(accounts, user) {
  if (accounts.email) return accounts.email(user) || null;
  const { email } = Object(user);
  if (email !== undefined) return email || null;
  return /^[^\s:@]+@[^\s:@]+$/.exec(accounts.key(user))?.[0];
}

/**
 * Names the browser in our own words, because a thief writes the header and the owner reads the mail.
 * @param {string} userAgent
 * @returns {string}
 */
function browserOf(userAgent) {
  const names = [BROWSERS, SYSTEMS].map((each) => Object.entries(each).find(([, sign]) => sign.test(userAgent))?.[0]);
  return names.filter(Boolean).join(" on ") || "an unknown program";
}
