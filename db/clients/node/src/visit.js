/** @import * as Public from "../types/index.js" */
import { DeviceCookie } from "./device-cookie.js";

const BROWSER_HEADERS = ["cookie", "origin", "sec-fetch-site"];

/**
 * What the gate needs to know of one request, and how it adds to the reply.
 * @implements {Public.Visit}
 */
export class Visit {
  /**
   * @param {Public.Origin} origin
   * @param {import("./address.js").Proxies} proxies
   */
  constructor(origin, proxies) {
    const { header = () => null, setCookie, solvedCaptcha = () => false } = origin;
    this.address = proxies.clientAddress(origin);
    this.cookie = new DeviceCookie(header("cookie") ?? "");
    this.isBrowser = BROWSER_HEADERS.some((name) => typeof header(name) === "string");
    this.setCookie = setCookie;
    this.solvedCaptcha = solvedCaptcha;
  }

  /**
   * Takes a token that the gate no longer knows out of the cookie.
   * @param {string} key
   * @returns {void}
   */
  dropToken(key) {
    if (this.cookie.holds(key)) this.setCookie?.(this.cookie.set(key, null));
  }
}
