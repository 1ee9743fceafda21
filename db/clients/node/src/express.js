/** @import { Request, RequestHandler, Response } from "express" */
/** @import { ExpressSettings, Gate } from "../types/express.js" */
/** @import { Verdict } from "../types/index.js" */
/** @import { Visit } from "./visit.js" */
import { peerOf } from "./address.js";
import { LatchError, throwIfWaiting } from "./errors.js";
import { Latch } from "./latch.js";
import { once } from "./once.js";
import { secondFactorField } from "./second-factor.js";

/**
 * The part of Passport's local strategy that calls a verify function.
 * @typedef {{_usernameField?: string, fail?: (info: {message: string}, status: number) => void}} Strategy
 */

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
  /** @type {WeakSet<Request>} The requests in which someone who is signed in gave their password. */
  const confirmed = new WeakSet();
  const warn = once(settings.log ?? console.error);

  /** @type {(user: User) => Promise<boolean>} */
  async function hasSecondFactor(user) {
    if (settings.hasSecondFactor) return settings.hasSecondFactor(user);
    const field = secondFactorField(user);
    if (field) {
      warn(`pglatch: a user with ${field} is taken to have a second factor, so a password makes no browser known: ` +
        "set hasSecondFactor, and check the code with gate.checkCode");
    }
    return field !== undefined;
  }

  /** @type {(field: string) => string} */
  const nameOfLogin = (field) => settings.loginName ?? (/mail/i.test(field) ? "email" : "username");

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
  async function checkPassword(request, login, password, options = {}) {
    const { signedIn, remember = true, loginName = settings.loginName } = options;
    const visit = visitOf(request);
    const verdict = await client.checkPassword(visit, settings, login, password, { signedIn, loginName, remember: false });
    if (request.res) request.res.locals.latch = verdict;
    if (verdict.ok && signedIn) confirmed.add(request);
    if (verdict.ok && !verdict.knownDevice && remember) {
      const key = settings.key(verdict.user);
      if (await hasSecondFactor(verdict.user)) visit.dropToken(key);
      else await client.rememberDevice(visit, key);
    }
    return verdict;
  }

  /** @type {Gate<User>["checkCode"]} */
  async function checkCode(request, user, isRight, options) {
    const [visit, key] = [visitOf(request), settings.key(user)];
    const verdict = await client.checkCode(visit, key, isRight, options);
    if (verdict.ok && !visit.cookie.holds(key)) await client.rememberDevice(visit, key);
    return verdict;
  }

  /**
   * A refusal is one of Passport's failures, so that failureRedirect and failureMessage apply to it.
   * @this {Strategy | void}
   * @param {Parameters<Gate<User>["passport"]>} parameters
   * @returns {void}
   */
  function passport(...[request, login, password, done]) {
    const strategy = this || {};
    const loginName = nameOfLogin(strategy._usernameField ?? "email");
    checkPassword(request, login, password, { loginName }).then((verdict) => {
      throwIfWaiting(verdict);
      return verdict;
    }).then(
      (verdict) => verdict.ok ? done(null, verdict.user) : done(null, false, { message: verdict.message }),
      (error) => {
        if (!(error instanceof LatchError) || error.status === 503) return done(error);
        request.res?.set(error.headers);
        // done cannot pass on a status, which an app without failureRedirect answers with.
        const info = { message: error.message };
        return strategy.fail ? strategy.fail(info, error.status) : done(null, false, info);
      },
    ).catch((error) => request.next?.(error));
  }

  return {
    client,
    checkPassword,
    checkCode,
    passport,
    form: ({ login = "email", password = "password" } = {}) => guard((request) =>
      checkPassword(request, request.body?.[login], request.body?.[password], { loginName: nameOfLogin(login) })),
    basic: (realm = "Sign in") => guard(async (request) => {
      const [login, password] = basicCredentials(request);
      if (!login || !password) return { ok: false, message: "Sign in.", retryAfter: null, needsPass: false };
      return checkPassword(request, login, password, { remember: false });
    }, { "WWW-Authenticate": `Basic realm=${JSON.stringify(realm)}, charset="UTF-8"` }),
    passwordChanged: async (request, user) => {
      // The reset must happen even if the client has hung up, which visitOf refuses.
      await client.passwordChanged(settings.key(user));
      const owesSecondFactor = !confirmed.has(request) && await hasSecondFactor(user);
      if (owesSecondFactor) await client.givePass(visitOf(request), settings.key(user));
      else await client.rememberDevice(visitOf(request), settings.key(user));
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
