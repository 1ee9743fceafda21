/** @import { AuthContext } from "better-auth" */
/** @import { PluginSettings } from "../../types/better-auth.js" */
/** @import { Verdict } from "../../types/index.js" */
/** @import { Latch } from "../latch.js" */
/** @import { Visit } from "../visit.js" */
/** @import { Account } from "./accounts.js" */
/** @import { CodeAttempts } from "./code-attempts.js" */
import { AsyncLocalStorage } from "node:async_hooks";
import { APIError } from "better-auth/api";
import { peerOf } from "../address.js";
import { LatchError } from "../errors.js";
import { checkedPolicy } from "../text.js";

/**
 * The part of better-auth's context of a route, or of a hook, that the plugin reads.
 * @typedef {object} Endpoint
 * @property {AuthContext} context
 * @property {string} [path]
 * @property {Record<string, unknown>} [body]
 * @property {HeadersInit} [headers]
 * @property {Request} [request]
 * @property {boolean} [asResponse]
 */

/** @type {AsyncLocalStorage<import("node:net").Socket>} */
const sockets = new AsyncLocalStorage();

/** @type {typeof import("../../types/better-auth.js").withSocket} */
export const withSocket = (handler) => (request, ...rest) => sockets.run(request.socket, handler, request, ...rest);

/** What the plugin keeps between the hooks of one call to better-auth. */
export class Call {
  /** True once the hooks before the route have all run. */
  begun = false;
  /** True if the caller wants a Response, and false if it wants errors thrown. */
  asResponse = false;
  /** @type {Verdict<Account> | undefined} */
  verdict;
  /** @type {CodeAttempts | undefined} */
  codes;
  /** @type {string | undefined} The user whose password the call replaced. */
  changedUserId;
  /** @type {Headers | undefined} The request's headers, if the caller passed none and the framework has them. */
  frameworkHeaders;
  /** @type {string | undefined} The user whose email the call verified. */
  verifiedUserId;
  /** @type {Record<string, unknown> | undefined} The body as it was sent, with what the route's schema drops. */
  body;
  /** @type {Map<string, string>} The Set-Cookie headers that the reply is to carry, by the cookie's name. */
  cookies = new Map();
  /** @type {Visit | undefined} */
  #visit;
  #client;
  #settings;
  #endpoint;

  /**
   * @param {Latch} client
   * @param {PluginSettings} settings
   * @param {Endpoint} endpoint
   * @param {Visit} [visit] Given if the call carries on another's request.
   */
  constructor(client, settings, endpoint, visit) {
    this.#visit = visit;
    this.#client = client;
    this.#settings = settings;
    this.#endpoint = endpoint;
  }

  /** @returns {HeadersInit | undefined} */
  get #headers() {
    return this.#endpoint.headers ?? this.#endpoint.request?.headers ?? this.frameworkHeaders;
  }

  /** @returns {string} */
  get policy() {
    const { policy = "login" } = this.#settings;
    return checkedPolicy(typeof policy === "string" ? policy : policy(new Headers(this.#headers)));
  }

  /** @returns {boolean} */
  get hasHeaders() {
    return Boolean(this.#headers);
  }

  /** @returns {boolean} False for a script or a job. */
  get hasClient() {
    return this.hasHeaders || sockets.getStore() !== undefined;
  }

  /** @returns {Visit} */
  get visit() {
    return this.#visit ??= this.#readVisit();
  }

  /** @returns {Visit} */
  #readVisit() {
    const [{ request }, given] = [this.#endpoint, this.#headers];
    const headers = new Headers(given);
    const socket = sockets.getStore();
    // An app that serves Basic authentication calls auth.api with that request's headers. Its client keeps no cookie.
    const takesToken = given && (request || !headers.has("authorization"));
    const stated = this.#settings.address?.(headers);
    return this.#client.visit({
      policy: this.policy,
      inBackground: (work) => this.#endpoint.context.runInBackground(work),
      peer: stated ?? (socket && peerOf(socket)),
      peerIsClient: Boolean(stated),
      header: (name) => headers.get(name),
      setCookie: takesToken ? (header) => void this.cookies.set(header.replace(/=.*/, ""), header) : undefined,
      solvedCaptcha: () => this.#settings.captcha?.(headers) ?? false,
    });
  }
}

const STATUSES = /** @type {const} */ ({ 400: "BAD_REQUEST", 429: "TOO_MANY_REQUESTS", 503: "SERVICE_UNAVAILABLE" });
const CODES = { 400: "VALIDATION_ERROR", 429: "RATE_LIMITED", 503: "UNAVAILABLE" };

/**
 * Runs the work, and throws the package's errors as better-auth's.
 * @template T
 * @param {() => Promise<T>} work
 * @returns {Promise<T>}
 */
export async function withAPIErrors(work) {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof LatchError)) throw error;
    const code = error.needsPass ? "VERIFICATION_REQUIRED" : CODES[error.status];
    throw new APIError(STATUSES[error.status], { code, message: error.message }, error.headers);
  }
}
