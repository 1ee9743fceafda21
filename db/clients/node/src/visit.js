/** @import * as Public from "../types/index.js" */
import { DeviceCookie } from "./device-cookie.js";
import { localPath } from "./text.js";

const BROWSER_HEADERS = ["cookie", "origin", "sec-fetch-site"];

/**
 * What the gate needs to know of one request, and how it adds to the reply.
 * @implements {Public.Visit}
 */
export class Visit {
  /** @type {import("./pending.js").Pending | undefined} Set by the code page once it has taken a right code. */
  resumes;

  /**
   * @param {Public.Origin} origin
   * @param {import("./address.js").Proxies} proxies
   * @param {string} policy
   */
  constructor(origin, proxies, policy) {
    const { header = () => null, setCookie, solvedCaptcha = () => false, inBackground = () => {} } = origin;
    const { address, trusted } = proxies.clientAddress(origin);
    this.address = address;
    /** Null if the address may be a proxy's, which must not become familiar. */
    this.trustedAddress = trusted ? address : null;
    this.policy = policy;
    this.header = header;
    this.cookie = new DeviceCookie(header("cookie") ?? "");
    this.keepsCookies = setCookie !== undefined && !header("authorization") &&
      BROWSER_HEADERS.some((name) => typeof header(name) === "string");
    this.wantsPage = /\btext\/html\b/.test(header("accept") ?? "");
    this.setCookie = setCookie;
    this.solvedCaptcha = solvedCaptcha;
    this.inBackground = inBackground;
  }

  /** @returns {string | null} The page of this site that sent the request. */
  get cameFrom() {
    const referer = this.header("referer") ?? "";
    if (!this.#isOwn(referer)) return null;
    const { pathname, search } = new URL(referer);
    return localPath(pathname + search);
  }

  /** @returns {boolean} True if a page of another origin made the browser send this request. */
  get isCrossOrigin() {
    const [site, origin] = [this.header("sec-fetch-site"), this.header("origin")];
    return site ? site !== "same-origin" && site !== "none" : Boolean(origin) && !this.#isOwn(origin ?? "");
  }

  /**
   * Puts a token in the cookie, where the rest of this request finds it too.
   * @param {string} key
   * @param {string | null} token
   * @returns {void}
   */
  keepToken(key, token) {
    if (!token) return;
    const header = this.cookie.set(key, token);
    this.setCookie?.(header);
  }

  /**
   * Takes a token that the gate no longer knows out of the cookie.
   * @param {string} key
   * @returns {void}
   */
  dropToken(key) {
    if (this.cookie.holds(key)) this.setCookie?.(this.cookie.set(key, null));
  }

  /**
   * @param {string} url
   * @returns {boolean}
   */
  #isOwn(url) {
    return URL.canParse(url) && [this.header("host"), this.header("x-forwarded-host")].includes(new URL(url).host);
  }
}
