// Passport tells a verify function nothing of a sign-up, a magic link or an older session. Each of them passes through
// its session strategy, so that is wrapped.

/** @import { Request } from "express" */
/** @import { Accounts } from "../types/index.js" */

/** @typedef {{passport?: {user?: unknown}, pglatchSeen?: boolean}} Session */
/** @typedef {Request & {user?: unknown, session?: Session, login?: Function, logIn?: Function}} PassportRequest */
/** @typedef {(request: Request, sessionUser: unknown, isOld: boolean) => Promise<void>} Watcher It must not reject. */

/** @type {Watcher[]} One for each gate. */
const watchers = [];

/**
 * Calls the watcher once for each session: when it signs in, or at its next request if it is from before the gate.
 * @param {Watcher} watcher
 * @returns {void}
 */
export function watchSessions(watcher) {
  if (watchers.push(watcher) > 1) return;
  // @ts-expect-error Only an app that uses Passport has this module.
  import("passport").then(({ default: passport }) => wrapStrategy(passport.strategies.SessionStrategy.prototype)).catch(() => {});
}

/**
 * Returns the account of a session's user. That user may hold only a few fields, or be of another user base that has
 * the same login, so the hash or else the id must match too.
 * @template User
 * @param {Accounts<User>} accounts
 * @param {any} sessionUser
 * @returns {Promise<User | null>}
 */
export async function accountOf(accounts, sessionUser) {
  const { id, email, username } = sessionUser;
  const hash = accounts.storedHash(sessionUser);
  for (const login of [email, username].filter((each) => each && typeof each === "string")) {
    const user = await accounts.find(login);
    if (!user) continue;
    if (hash ? hash === accounts.storedHash(user) : id && String(id) === String(Object(user).id)) return user;
  }
  return null;
}

/**
 * @param {{authenticate: (request: PassportRequest, options: unknown) => void, pass: () => void}} prototype
 * @returns {void}
 */
function wrapStrategy(prototype) {
  const { authenticate } = prototype;
  // Passport makes a copy of the strategy for each request.
  prototype.authenticate = function (request, options) {
    const { pass } = this;
    const isOld = request.session?.passport && !request.session.pglatchSeen;
    if (isOld) this.pass = () => void report(request, true).then(pass);
    if (request.logIn) wrapLogin(request, request.logIn.bind(request));
    authenticate.call(this, request, options);
  };
}

/**
 * @param {PassportRequest} request
 * @param {Function} login Passport's own.
 * @returns {void}
 */
function wrapLogin(request, login) {
  request.login = request.logIn = (/** @type {unknown} */ user, /** @type {any[]} */ ...rest) => {
    const [options, done] = typeof rest[0] === "function" ? [{}, rest[0]] : rest;
    if (!done || options?.session === false) return login(user, ...rest);
    // An app also calls login to renew a session, or to let an admin act as someone. Neither proves anything new.
    const wasSignedIn = request.session?.passport?.user !== undefined;
    login(user, options, (/** @type {unknown} */ error) => {
      if (error) return done(error);
      report(request, false, wasSignedIn ? [] : watchers).then(() => done());
    });
  };
}

/**
 * Marks the session, so that it is never taken for an old one again, and tells these watchers of it.
 * @param {PassportRequest} request
 * @param {boolean} isOld
 * @param {Watcher[]} told
 * @returns {Promise<void>}
 */
async function report(request, isOld, told = watchers) {
  if (!request.user || !request.session) return;
  request.session.pglatchSeen = true;
  for (const watcher of told) await watcher(request, request.user, isOld);
}
