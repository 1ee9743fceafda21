/** @import { Request, RequestHandler, Response } from "express" */
/** @import { ExpressSettings, Gate } from "../types/express.js" */
/** @import { CheckOptions, Verdict } from "../types/index.js" */
/** @import { Visit } from "./visit.js" */
import { peerOf } from "./address.js";
import { CodePage, redirectTo } from "./code-page.js";
import { CODE_REQUIRED, LatchError, throwIfWaiting } from "./errors.js";
import { becomeSignIn, Mount, pathOf, readForm, sendReply } from "./express-page.js";
import { Latch } from "./latch.js";
import { once } from "./once.js";
import { accountOf, watchSessions } from "./passport-sessions.js";
import { STAND_IN, withoutSecrets } from "./pending.js";
import { checkedFlag, checkedPolicy } from "./text.js";
import { hasVerifiedEmail, secondFactorField } from "./user-fields.js";

/**
 * The part of Passport's local strategy that calls a verify function.
 * @typedef {object} Strategy
 * @property {string} [_usernameField]
 * @property {string} [_passwordField]
 * @property {(info: {message: string}, status: number) => void} [fail]
 */

/** @typedef {{status: number, headers: Record<string, string>, message: string}} Refusal */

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
  const { policy = "login", log = console.error } = settings;
  const trustEmails = checkedFlag("trustEmails", settings.trustEmails ?? false);
  // Two user bases in one app get a page each.
  const { codePath = typeof policy === "string" && policy !== "login" ? `/latch/${encodeURIComponent(policy)}/code` : "/latch/code" } = settings;
  const client = new Latch({ ...settings, policy: typeof policy === "string" ? policy : undefined });
  const page = new CodePage(client, settings);
  const mount = new Mount(codePath, servePage);
  /** @type {(request: Request) => string} */
  const policyOf = (request) => checkedPolicy(typeof policy === "string" ? policy : policy(request));
  /** @type {WeakMap<Request, Visit>} */
  const visits = new WeakMap();
  /** @type {WeakSet<Request>} The requests in which someone who is signed in gave their password. */
  const confirmed = new WeakSet();
  /** @type {WeakSet<Request>} The requests of HTTP Basic, which keeps no cookie and has no second step. */
  const byBasic = new WeakSet();
  const warn = once(log);
  if (settings.enabled !== false) watchSessions(welcome);

  /**
   * A field's name is only a guess, so it withholds a device and never spares the mailed code.
   * @type {(user: User) => Promise<boolean>}
   */
  async function mayHaveSecondFactor(user) {
    if (settings.hasSecondFactor) return settings.hasSecondFactor(user);
    const field = secondFactorField(user);
    if (field) {
      warn(`pglatch: a user with ${field} may have a second factor, so a password makes no browser known: ` +
        "set hasSecondFactor, and check the code with gate.checkCode");
    }
    return field !== undefined;
  }

  /**
   * Makes known a browser that Passport signed in without a password. Anyone can sign up with an email that is
   * another app's login, so such a key earns no device until it is verified.
   * @type {import("./passport-sessions.js").Watcher}
   */
  async function welcome(request, sessionUser, isOld) {
    if (request.res?.locals?.latch) return; // A password was checked, and the gate has decided already.
    try {
      if (!visitOf(request).keepsCookies) return;
      const user = await accountOf(settings, sessionUser);
      if (!user || await mayHaveSecondFactor(user)) return;
      const key = settings.key(user);
      if (key.includes("@") && !trustEmails && !hasVerifiedEmail(user)) return;
      await (isOld ? client.adoptSession(visitOf(request), key) : client.rememberDevice(visitOf(request), key));
    } catch (error) {
      // That costs the person a mailed code one day, which is no reason to fail this request.
      log(`pglatch: a signed-in browser was not made known: ${asError(error).message}`);
    }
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
      policy: policyOf(request),
      header: (name) => request.get(name),
      setCookie: (header) => void (byBasic.has(request) || request.res?.append("Set-Cookie", header)),
      solvedCaptcha: () => settings.captcha?.(request) ?? false,
    });
    visits.set(request, visit);
    return visit;
  }

  /** @type {RequestHandler} */
  function servePage(request, response, next) {
    const isPage = pathOf(request.url) === codePath && ["GET", "HEAD", "POST"].includes(request.method);
    if (!isPage || !client.sendsMail) return next();
    answerPage(request, response).then((resumes) => resumes && next(), (error) => next(asError(error)));
  }

  /** @type {(request: Request, response: Response) => Promise<boolean>} True if the request is now a sign-in. */
  async function answerPage(request, response) {
    const form = request.method === "POST" ? await readForm(request) : undefined;
    const answer = await page.answer(visitOf(request), settings, { action: codePath, back: request.query.back, form });
    if (!("route" in answer)) {
      sendReply(response, answer);
      return false;
    }
    becomeSignIn(request, answer);
    return true;
  }

  /**
   * @param {Request} request
   * @param {unknown} login
   * @param {unknown} password
   * @param {CheckOptions} options
   * @param {string[]} [passwordField] Given if the code page may run this request again.
   * @returns {Promise<Verdict<User>>}
   */
  async function check(request, login, password, options = {}, passwordField = undefined) {
    const visit = visitOf(request);
    if (client.sendsMail) mount.on(request.app);
    // An app that hashes the password again after a sign-in must not store the stand-in.
    if (visit.resumes) request.body = withoutSecrets(request.body, STAND_IN);
    const resumable = passwordField && wantsPage(request) && request.method === "POST"
      ? { route: request.originalUrl, fields: withoutSecrets(request.body, password), passwordField } : undefined;
    const verdict = await client.checkPassword(visit, settings, login, password, {
      loginName: settings.loginName, code: request.body?.code, ...options,
      resumable, mayHaveSecondFactor, skipsSecondFactor: byBasic.has(request),
    });
    if (request.res) request.res.locals.latch = verdict;
    if (verdict.ok && options.signedIn) confirmed.add(request);
    return verdict;
  }

  /** @type {(request: Request) => boolean} */
  const wantsPage = (request) => /\btext\/html\b/.test(request.get("accept") ?? "") && !byBasic.has(request);

  /** @type {(request: Request, message: string) => void} */
  function askForCode(request, message) {
    const response = /** @type {Response} */ (request.res);
    if (wantsPage(request)) sendReply(response, redirectTo(codePath));
    else response.status(403).json({ ...CODE_REQUIRED, message });
  }

  /** @type {(request: Request, refusal: Refusal) => void} */
  function refuse(request, { status, headers, message }) {
    const response = /** @type {Response} */ (request.res).set(headers);
    if (!client.sendsMail || !wantsPage(request) || ![401, 429].includes(status)) {
      return void response.status(status).type("text").send(message);
    }
    const visit = visitOf(request);
    const back = visit.resumes?.back ?? visit.cameFrom;
    sendReply(response, page.show(visit, status, { step: "refused", action: codePath, back, alert: message }));
  }

  /**
   * Makes middleware that answers every refusal itself.
   * @param {(request: Request) => Promise<Verdict<unknown>>} verdictOf
   * @param {Record<string, string>} [challenge] The headers of a 401.
   * @returns {RequestHandler}
   */
  function guard(verdictOf, challenge = {}) {
    return async (request, response, next) => {
      try {
        const verdict = await verdictOf(request);
        throwIfWaiting(verdict);
        if (!verdict.ok && verdict.needsCode) return askForCode(request, verdict.message);
        if (!verdict.ok) return refuse(request, { status: 401, headers: challenge, message: verdict.message });
        response.locals.user = verdict.user;
      } catch (error) {
        return error instanceof LatchError ? refuse(request, error) : next(asError(error));
      }
      next();
    };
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
    /** @type {(message: string) => {message: string}} */
    const withOffer = (message) => ({ message: page.withOffer(visitOf(request), message, codePath) });
    check(request, login, password, { loginName }, (strategy._passwordField ?? "password").replaceAll("]", "").split("[")).then((verdict) => {
      throwIfWaiting(verdict);
      return verdict;
    }).then(
      (verdict) => {
        if (verdict.ok) return done(null, verdict.user);
        return verdict.needsCode ? askForCode(request, verdict.message) : done(null, false, withOffer(verdict.message));
      },
      (error) => {
        if (!(error instanceof LatchError) || error.status === 503) return done(error);
        request.res?.set(error.headers);
        // done cannot pass on a status, which an app without failureRedirect answers with.
        const info = error.status === 429 ? withOffer(error.message) : { message: error.message };
        return strategy.fail ? strategy.fail(info, error.status) : done(null, false, info);
      },
    ).catch((error) => request.next?.(error));
  }

  return {
    client,
    checkPassword: (request, login, password, options) => check(request, login, password, options),
    checkCode,
    passport,
    form: ({ login = "email", password = "password" } = {}) => guard((request) =>
      check(request, request.body?.[login], request.body?.[password], { loginName: nameOfLogin(login) }, [password])),
    basic: (realm = "Sign in") => guard(async (request) => {
      byBasic.add(request);
      const [login, password] = basicCredentials(request);
      if (!login || !password) return { ok: false, message: "Sign in.", retryAfter: null, needsPass: false, needsCode: false };
      return check(request, login, password, { remember: false });
    }, { "WWW-Authenticate": `Basic realm=${JSON.stringify(realm)}, charset="UTF-8"` }),
    passwordChanged: async (request, user) => {
      // The reset must happen even if the client has hung up, which visitOf refuses.
      await client.passwordChanged(settings.key(user), undefined, policyOf(request));
      const owesSecondFactor = !confirmed.has(request) && await mayHaveSecondFactor(user);
      if (owesSecondFactor) await client.givePass(visitOf(request), settings.key(user));
      else await client.rememberDevice(visitOf(request), settings.key(user));
    },
    rememberDevice: async (request, user) => client.rememberDevice(visitOf(request), settings.key(user)),
    adoptSession: async (request, user) => client.adoptSession(visitOf(request), settings.key(user)),
    mayMail: async (request, email) => client.mayMail(visitOf(request), email),
    requestCode: (request, login) => client.requestCode(visitOf(request), settings, login),
    needsPass: async (request) => client.needsPass(visitOf(request)),
    waive: async (user, under) => client.waive(settings.key(user), under),
    pages: () => mount.byApp(),
  };
}

/**
 * Express reads next(undefined) as a success, so whatever was thrown is passed on as an Error.
 * @param {unknown} error
 * @returns {Error}
 */
function asError(error) {
  return error instanceof Error ? error : new Error("pglatch: a callback failed", { cause: error });
}

/**
 * @param {Request} request
 * @returns {string[]} The login and the password, or nothing.
 */
function basicCredentials(request) {
  const [, encoded = ""] = /^Basic +(\S+)$/i.exec(request.get("authorization") ?? "") ?? [];
  return /^([^:]*):(.*)$/s.exec(Buffer.from(encoded, "base64").toString())?.slice(1) ?? [];
}
