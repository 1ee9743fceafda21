/** @import { Request, RequestHandler, Response } from "express" */
/** @import { ExpressSettings, Gate } from "../types/express.js" */
/** @import { Verdict } from "../types/index.js" */
/** @import { Visit } from "./visit.js" */
import { peerOf } from "./address.js";
import { LatchError, throwIfWaiting } from "./errors.js";
import { Latch } from "./latch.js";

/**
 * types/express.d.ts describes the settings and the result.
 * @template User
 * @param {ExpressSettings<User>} settings
 * @returns {Gate<User>}
 */
export function latch(settings) {
  for (const name of /** @type {const} */ (["find", "key", "storedHash", "verify"])) {
    if (typeof settings[name] !== "function") throw new TypeError(`pglatch: ${name} must be a function`);
  }
  if (typeof settings.dummyHash !== "string" || settings.dummyHash === "") {
    throw new TypeError("pglatch: dummyHash must be the hash of a random secret");
  }
  const client = new Latch(settings);
  /** @type {WeakMap<Request, Visit>} */
  const visits = new WeakMap();

  /**
   * Express's `trust proxy` is not read, so that one setting means the same in every package.
   * @type {(request: Request) => Visit}
   */
  function visitOf(request) {
    const visit = visits.get(request) ?? client.visit({
      peer: peerOf(request.socket),
      header: (name) => request.get(name),
      setCookie: (header) => void request.res?.append("Set-Cookie", header),
      solvedCaptcha: () => settings.captcha?.(request) ?? false,
    });
    visits.set(request, visit);
    return visit;
  }

  /** @type {Gate<User>["checkPassword"]} */
  async function checkPassword(request, login, password, { signedIn, remember = true } = {}) {
    const visit = visitOf(request);
    const verdict = await client.checkPassword(visit, settings, login, password, { signedIn, remember: false });
    if (request.res) request.res.locals.latch = verdict;
    if (verdict.ok && !verdict.knownDevice && remember && !settings.hasSecondFactor?.(verdict.user)) {
      await client.rememberDevice(visit, settings.key(verdict.user));
    }
    return verdict;
  }

  /** @type {Gate<User>["passport"]} */
  function passport(request, login, password, done) {
    checkPassword(request, login, password).then((verdict) => {
      throwIfWaiting(verdict);
      return verdict;
    }).then(
      (verdict) => verdict.ok ? done(null, verdict.user) : done(null, false, { message: verdict.message }),
      (error) => {
        // An app's own error handler usually sets the status and no headers.
        if (error instanceof LatchError) request.res?.set(error.headers);
        done(error);
      },
    ).catch((error) => request.next?.(error));
  }

  return {
    client,
    checkPassword,
    passport,
    form: ({ login = "email", password = "password" } = {}) =>
      guard((request) => checkPassword(request, request.body?.[login], request.body?.[password])),
    basic: (realm = "Sign in") => guard(async (request) => {
      const [login, password] = basicCredentials(request);
      if (!login || !password) return { ok: false, message: "Sign in.", retryAfter: null, needsPass: false };
      return checkPassword(request, login, password, { remember: false });
    }, { "WWW-Authenticate": `Basic realm=${JSON.stringify(realm)}, charset="UTF-8"` }),
    passwordChanged: async (request, user) => {
      // The reset must happen even if the client has hung up, which visitOf refuses.
      await client.passwordChanged(settings.key(user));
      await client.rememberDevice(visitOf(request), settings.key(user));
    },
    rememberDevice: async (request, user) => client.rememberDevice(visitOf(request), settings.key(user)),
    mayMail: async (request, email) => client.mayMail(visitOf(request), email),
  };
}

/**
 * Makes middleware that answers every refusal itself, as plain text.
 * @param {(request: Request) => Promise<Verdict<unknown>>} check
 * @param {Record<string, string>} [challenge] The headers of a 401.
 * @returns {RequestHandler}
 */
function guard(check, challenge = {}) {
  return async (request, response, next) => {
    try {
      const verdict = await check(request);
      throwIfWaiting(verdict);
      if (!verdict.ok) return refuse(response, { status: 401, headers: challenge, message: verdict.message });
      response.locals.user = verdict.user;
    } catch (error) {
      // Express reads next(undefined) as a success, so whatever was thrown is passed on as an Error.
      if (error instanceof LatchError) return refuse(response, error);
      return next(error instanceof Error ? error : new Error("pglatch: a callback failed", { cause: error }));
    }
    next();
  };
}

/**
 * @param {Response} response
 * @param {{status: number, headers: Record<string, string>, message: string}} refusal
 * @returns {void}
 */
function refuse(response, { status, headers, message }) {
  response.status(status).set(headers).type("text").send(message);
}

/**
 * @param {Request} request
 * @returns {string[]} The login and the password, or nothing.
 */
function basicCredentials(request) {
  const [, encoded = ""] = /^Basic +(\S+)$/i.exec(request.get("authorization") ?? "") ?? [];
  return /^([^:]*):(.*)$/s.exec(Buffer.from(encoded, "base64").toString())?.slice(1) ?? [];
}
