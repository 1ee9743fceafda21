/** @import { Accounts, Settings, Words } from "../types/index.js" */
/** @import { Latch } from "./latch.js" */
/** @import { View } from "./page-html.js" */
/** @import { Pending } from "./pending.js" */
/** @import { Visit } from "./visit.js" */
import { LatchError } from "./errors.js";
import { linkTo, render } from "./page-html.js";
import { dropPending, readPending } from "./pending.js";
import { localPath, loginOf } from "./text.js";
import { ENGLISH, fill } from "./words.js";

/** @typedef {{status: number, headers: Record<string, string>, body: string}} Reply */

const SECOND_CLICK = 60_000; // In milliseconds.
const HEADERS = {
  "Content-Type": "text/html; charset=utf-8", "Cache-Control": "no-store", "Referrer-Policy": "same-origin",
  "X-Frame-Options": "DENY",
};

/** @type {(url: string) => Reply} */
export const redirectTo = (url) => ({ status: 303, headers: { Location: url, "Cache-Control": "no-store" }, body: "" });

/** The page that mails a code and takes one, for any framework. */
export class CodePage {
  /** @type {Map<string, Promise<import("./latch.js").Redeemed | null>>} By the form that was sent. */
  #redeemed = new Map();
  #client;
  #settings;

  /**
   * @param {Latch} client
   * @param {Pick<Settings, "words" | "layout">} settings
   */
  constructor(client, settings) {
    this.#client = client;
    this.#settings = settings;
  }

  /**
   * @param {Visit} visit
   * @returns {Words}
   */
  words(visit) {
    const { words } = this.#settings;
    return { ...ENGLISH, ...typeof words === "function" ? words(visit.header("accept-language") ?? "") : words };
  }

  /**
   * Adds the offer of a code to a refusal that the app's own page will show.
   * @param {Visit} visit
   * @param {string} message
   * @param {string} action
   * @returns {string}
   */
  withOffer(visit, message, action) {
    const url = linkTo(action, visit.cameFrom);
    return this.#client.sendsMail ? `${message} ${fill(this.words(visit).offer, { url })}` : message;
  }

  /**
   * @param {Visit} visit
   * @param {number} status
   * @param {View} view
   * @returns {Reply}
   */
  show(visit, status, view) {
    const body = render({ ...view, offersCode: this.#client.sendsMail }, this.words(visit), this.#settings.layout);
    return { status, headers: HEADERS, body };
  }

  /**
   * @template User
   * @param {Visit} visit
   * @param {Accounts<User>} accounts
   * @param {{action: string, back: unknown, form?: Record<string, unknown>}} request Only a POST has a form.
   * @returns {Promise<Reply | Pending>} A sign-in that the caller is to run again, or else the reply.
   */
  async answer(visit, accounts, { action, back: given, form }) {
    const words = this.words(visit);
    const kept = readPending(visit);
    // The link on a refusal has `back`. It starts afresh, since it may be for another account.
    const pending = (form ? kept?.login === form.login : !given) ? kept : null;
    const cameFrom = visit.cameFrom?.startsWith(action) ? null : visit.cameFrom;
    const back = localPath(given) ?? localPath(pending?.back) ?? cameFrom;
    /** @type {(status: number, view: Omit<View, "action" | "back">) => Reply} */
    const show = (status, view) => this.show(visit, status, { ...view, action, back });
    /** @type {(login: string, text?: string) => Omit<View, "action" | "back">} */
    const codeStep = (login, text = words.typeCode) =>
      ({ step: "code", login, text: fill(pending ? words.mailedTo : text, { login, email: pending?.email }) });

    if (!form || visit.isCrossOrigin) {
      return show(form ? 403 : 200, pending ? codeStep(pending.login) : { step: "request", text: words.requestText });
    }
    try {
      const login = loginOf(form.login);
      if (form.step === "have") return show(200, codeStep(login));
      if (form.step === "again" || form.code === undefined) {
        this.#client.requestCode(visit, accounts, login);
        if (!visit.wantsPage) return { status: 202, headers: {}, body: "" };
        return show(200, { ...codeStep(login, words.maybeMailed), alert: form.step ? words.sentAgain : undefined });
      }
      if (!await this.#redeem(visit, accounts, login, form)) return show(400, { ...codeStep(login), alert: words.wrongCode });
      if (pending) dropPending(visit);
      if (pending && await this.#client.mayResume(visit, accounts, pending)) return visit.resumes = pending;
      return back ? redirectTo(back) : show(200, { step: "known", text: words.knownText });
    } catch (error) {
      if (!(error instanceof LatchError)) throw error;
      const view = pending ? codeStep(pending.login) : { step: /** @type {const} */ ("request"), text: words.requestText };
      return show(error.status, { ...view, alert: error.message });
    }
  }

  /**
   * A second click makes the browser drop the first reply, and the device cookie in it. So for a short while the same
   * form, which has a random id, gets the same token.
   * @template User
   * @param {Visit} visit
   * @param {Accounts<User>} accounts
   * @param {string} login
   * @param {Record<string, unknown>} form
   * @returns {Promise<boolean>}
   */
  async #redeem(visit, accounts, login, { form: id, code }) {
    const name = JSON.stringify([id || crypto.randomUUID(), visit.policy, login, code]);
    const redeeming = this.#redeemed.get(name) ?? this.#client.redeem(visit, accounts, login, code);
    this.#redeemed.set(name, redeeming);
    let redeemed;
    try {
      redeemed = await redeeming;
    } finally {
      if (redeemed) setTimeout(() => this.#redeemed.delete(name), SECOND_CLICK).unref();
      else this.#redeemed.delete(name);
    }
    if (redeemed) visit.keepToken(redeemed.key, redeemed.token);
    return redeemed !== null;
  }
}
