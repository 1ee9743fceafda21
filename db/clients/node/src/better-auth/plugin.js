/** @import { AuthContext, GenericEndpointContext as Route } from "better-auth" */
/** @import { Accounts } from "../../types/index.js" */
/** @import { Account, User } from "./accounts.js" */
/** @import { Endpoint } from "./call.js" */
/** @import { CodeRoute } from "./codes.js" */
import { randomUUID } from "node:crypto";
import { tryGetCurrentAuthEndpointContext } from "@better-auth/core/context";
import { APIError, createAuthMiddleware, isAPIError, requestPasswordReset } from "better-auth/api";
import { hashPassword } from "better-auth/crypto";
import { CodePage, redirectTo } from "../code-page.js";
import { CODE_REQUIRED, LatchError, throwIfWaiting } from "../errors.js";
import { Latch } from "../latch.js";
import { once } from "../once.js";
import { STAND_IN, withoutSecrets } from "../pending.js";
import { checkedFlag, loginOf } from "../text.js";
import { fill } from "../words.js";
import { findByAnyLogin, findByHash, findById, findByLogin, realEmailOf } from "./accounts.js";
import { Call, withAPIErrors } from "./call.js";
import { reportingChanges } from "./changes.js";
import { CodeAttempts } from "./code-attempts.js";
import { gateCodeRoutes } from "./codes.js";
import { Devices } from "./devices.js";
import { headersFromNext, moveBeforeCookiePlugins } from "./frameworks.js";
import { hashKey, passwordKey } from "./keys.js";
import { pageEndpoints, pagePath, responseOf, resuming } from "./page.js";
import { RESET_REQUESTS, SIGN_INS } from "./routes.js";

export { withSocket } from "./call.js";

const ID = "pglatch";
const NO_ADDRESS = "pglatch: the client's address is unknown, so no address quota or ban applies: " +
  "wrap the handler in withSocket, or set address";
const NO_HEADERS = "pglatch: a password was checked without its request's headers, so no browser is known and each " +
  "is asked for a code: pass headers to auth.api, and use auth.api.verifyPassword in place of password.verify";

/** @type {typeof import("../../types/better-auth.js").latch} */
export function latch(settings = {}) {
  const { resetPage = "/reset-password", log = console.error } = settings;
  const trustEmails = checkedFlag("trustEmails", settings.trustEmails ?? false);
  const client = new Latch({ ...settings, policy: undefined });
  if (settings.enabled === false) return { id: ID };

  /** @type {WeakMap<AuthContext, Call>} better-auth copies its context for each call. */
  const calls = new WeakMap();
  /** @type {{verify: (hash: string, password: string) => Promise<boolean>, dummyHash: string}} */
  let hashing;
  const [warnOfAddress, warnOfHeaders] = [once(log), once(log)];

  /** @type {(user: User) => string} */
  const keyOf = (user) => passwordKey(user, trustEmails);
  const page = new CodePage(client, settings);
  const devices = new Devices(client, keyOf);

  /** @type {(endpoint: Endpoint) => Accounts<Account>} */
  const accountsOf = ({ context }) => ({
    ...hashing,
    secret: context.secret,
    find: (login) => findByAnyLogin(context, login),
    key: keyOf,
    storedHash: (account) => account.hash,
    email: (account) => settings.email ? settings.email(account) : realEmailOf(context, account),
    hasSecondFactor: (account) => Boolean(account.twoFactorEnabled) && context.hasPlugin("two-factor"),
    sendReset: context.options.emailAndPassword?.sendResetPassword && (({ email }) =>
      // The gate has counted this mail already, so the route is called without its hooks.
      requestPasswordReset({ body: { email, redirectTo: resetPage }, context })),
  });

  /** @type {(endpoint: Endpoint) => Call} */
  function callOf(endpoint) {
    const call = calls.get(endpoint.context) ?? new Call(client, settings, endpoint, resuming.getStore());
    calls.set(endpoint.context, call);
    return call;
  }

  /**
   * Every password check comes through here. The account is read again after the claim, so that a hash which was
   * replaced in the meantime is not compared.
   * @param {Endpoint} endpoint
   * @param {string | null} hash Null if the route found none.
   * @param {unknown} password
   * @returns {Promise<boolean>}
   */
  async function check(endpoint, hash, password) {
    const { context, path = "", body } = endpoint;
    const call = callOf(endpoint);
    const signIn = SIGN_INS[path];
    const owner = signIn || !hash ? null : await findByHash(context, hash);
    if ((endpoint.request || call.frameworkHeaders) && !call.visit.address) warnOfAddress(NO_ADDRESS);
    if (!signIn && !owner) return checkOtherSecret(endpoint, hash ?? "", password);
    call.verdict = await client.checkPassword(call.visit, {
      ...accountsOf(endpoint),
      find: (login) => signIn ? findByLogin(context, signIn, login) : owner && findById(context, owner.id),
      storedHash: (account) => account.hash === hash ? hash : null,
    }, signIn ? body?.[signIn.field] : owner?.email, password, {
      signedIn: owner !== null && owner.id === context.session?.user.id,
      // The two-factor plugin steps in only after better-auth's own sign-in routes.
      skipsSecondFactor: !signIn,
      loginName: signIn?.loginName,
      code: signIn && call.body?.code,
      resumable: signIn && call.visit.keepsCookies ? { route: path, fields: withoutSecrets(call.body, password) } : undefined,
    });
    throwIfWaiting(call.verdict);
    if (!call.verdict.ok && call.verdict.needsCode) {
      if (!call.hasHeaders) warnOfHeaders(NO_HEADERS);
      const [url, words] = [pagePath(endpoint), page.words(call.visit)];
      const message = signIn ? `${words.codeNeeded} ${fill(words.enterAt, { url })}` : words.codeNeeded;
      throw new APIError("FORBIDDEN", { ...CODE_REQUIRED, message, url });
    }
    return call.verdict.ok;
  }

  /**
   * Gives a hash that is no account's password a budget of its own.
   * @param {Endpoint} endpoint
   * @param {string} hash
   * @param {unknown} password
   * @returns {Promise<boolean>}
   */
  async function checkOtherSecret(endpoint, hash, password) {
    const key = hashKey(hash, endpoint.context.secret);
    const verdict = await client.checkPassword(callOf(endpoint).visit,
      { ...hashing, find: () => key, key: () => key, storedHash: () => hash, email: () => null }, key, password,
      { signedIn: Boolean(endpoint.context.session), noSignIn: true });
    throwIfWaiting(verdict);
    return verdict.ok;
  }

  /**
   * @param {Endpoint} endpoint
   * @param {string} userId
   * @returns {Promise<void>}
   */
  async function passwordChanged(endpoint, userId) {
    const user = await endpoint.context.internalAdapter.findUserById(userId);
    // The reset must happen even if the client has hung up, so the visit is not read.
    if (user) await client.passwordChanged(keyOf(user), undefined, callOf(endpoint).policy);
    callOf(endpoint).changedUserId = userId;
  }

  /**
   * @param {Endpoint} endpoint
   * @returns {Promise<object | undefined>} A reply in place of the route's.
   */
  async function before(endpoint) {
    const { context, path = "", body } = endpoint;
    const call = Object.assign(callOf(endpoint), { body, asResponse: endpoint.asResponse === true });
    if (body && !endpoint.request && !endpoint.headers) call.frameworkHeaders = await headersFromNext(context);
    context.internalAdapter = reportingChanges(context.internalAdapter,
      (userId) => withAPIErrors(() => passwordChanged(endpoint, userId)), (userId) => { call.verifiedUserId = userId; });

    // A NUL would fail in the route's own look-up, before the gate could refuse it.
    const login = body?.[SIGN_INS[path]?.field ?? ""];
    if (SIGN_INS[path] && login) loginOf(login);

    const reset = RESET_REQUESTS[path];
    if (!reset || (reset.type && reset.type !== body?.type)) return undefined;
    return await client.mayMail(call.visit, body?.[reset.field]) ? undefined : reset.reply;
  }

  /**
   * Counts a sign-in for which the route found no hash to verify, and words each refusal as the policy does.
   * @param {Endpoint} endpoint
   * @param {APIError} error
   * @returns {Promise<APIError>}
   */
  async function refusalFor(endpoint, error) {
    const call = callOf(endpoint);
    const signIn = SIGN_INS[endpoint.path ?? ""];
    const wrongSignIn = signIn !== undefined && error.body?.code === signIn.wrongCode;
    if (wrongSignIn && !call.verdict) {
      try {
        await withAPIErrors(() => check(endpoint, null, endpoint.body?.password));
      } catch (refusal) {
        if (!isAPIError(refusal)) throw refusal;
        error = refusal;
      }
    }
    if (call.verdict?.ok !== false) return error;
    const { code, message = "" } = error.body ?? {};
    if (code === "INVALID_PASSWORD") return new APIError(error.status, { code, message: call.verdict.message });
    if (!signIn || (code !== signIn.wrongCode && error.statusCode !== 429)) return error;
    const offer = page.withOffer(call.visit, error.statusCode === 429 ? message : call.verdict.message, pagePath(endpoint));
    return new APIError(error.status, { code, message: offer, needsPass: call.verdict.needsPass }, error.headers);
  }

  /**
   * @param {Endpoint} endpoint
   * @param {APIError} error
   * @returns {Promise<Response | undefined>}
   */
  async function afterFailure(endpoint, error) {
    const call = callOf(endpoint);
    const refusal = await refusalFor(endpoint, error);
    const isForm = call.asResponse && endpoint.request && !resuming.getStore();
    if (isForm && call.verdict?.ok === false && call.verdict.needsCode && call.visit.wantsPage) {
      return responseOf(redirectTo(pagePath(endpoint)));
    }
    if (refusal === error) return undefined;
    if (!call.asResponse) throw refusal;
    // An error that a hook throws would be sent under the route's status.
    return Response.json(refusal.body, { status: refusal.statusCode, statusText: String(refusal.status), headers: refusal.headers });
  }

  /**
   * @param {Endpoint} endpoint
   * @returns {Promise<Response | undefined>} A reply in place of the route's.
   */
  async function after(endpoint) {
    const { context } = endpoint;
    const { returned } = /** @type {{returned?: unknown}} */ (context);
    const call = callOf(endpoint);
    try {
      // A route that follows a link throws its redirect.
      if (isAPIError(returned) && returned.statusCode >= 400) return await afterFailure(endpoint, returned);
      try {
        if (!isAPIError(returned)) await call.codes?.clear(Object(returned).user?.id);
        await devices.remember(endpoint, call, returned);
      } catch (error) {
        // The session is made by now, so a failure to remember the device is only logged.
        if (!(error instanceof LatchError)) throw error;
      }
      return undefined;
    } finally {
      // A refusal carries cookies too: those of a redeemed code, and of a sign-in that waits for one.
      const reply = /** @type {{responseHeaders?: Headers}} */ (context);
      for (const cookie of call.cookies.values()) (reply.responseHeaders ??= new Headers()).append("set-cookie", cookie);
    }
  }

  /** @type {(route: Route, codeRoute: CodeRoute) => Promise<void>} */
  function claimCodes(route, codeRoute) {
    const call = callOf(route);
    const codes = call.codes ??= new CodeAttempts(client);
    return withAPIErrors(() => codes.claim(call.visit, route, codeRoute));
  }

  /**
   * Returns the context's password functions, behind the gate.
   * @param {AuthContext} context
   * @returns {Promise<AuthContext["password"]>}
   */
  async function gatedPassword(context) {
    const { password } = context;
    hashing = {
      verify: (hash, typed) => password.verify({ hash, password: typed }),
      dummyHash: await (context.options.emailAndPassword?.password?.hash ?? hashPassword)(randomUUID()),
    };
    /** @type {() => Endpoint | undefined} */
    const current = () => /** @type {Endpoint | undefined} */ (tryGetCurrentAuthEndpointContext());
    return {
      ...password,
      async verify(data) {
        // The app's own calls get a copy of the context each, or they would all share the first one's visit.
        const endpoint = current() ?? { context: { ...context }, headers: await headersFromNext(context) };
        return withAPIErrors(() => check(endpoint, data.hash, data.password));
      },
      // A sign-in hashes only to spend time on an unknown login. The gate's dummy does that, unless it refuses first.
      async hash(typed) {
        const endpoint = current();
        if (!endpoint) return password.hash(typed);
        const signIn = SIGN_INS[endpoint.path ?? ""];
        const call = calls.get(endpoint.context);
        const inRoute = call?.begun && !Object(endpoint.context).returned;
        if (signIn && inRoute && !call.verdict) throw new APIError("UNAUTHORIZED", { code: signIn.wrongCode });
        if (typed === STAND_IN) throw new APIError("UNAUTHORIZED", { message: page.words(callOf(endpoint).visit).knownText });
        return password.hash(typed);
      },
    };
  }

  return {
    id: ID,
    init(context) {
      const plugins = context.options.plugins ?? [];
      if (plugins.filter(({ id }) => id === ID).length > 1) {
        throw new Error("pglatch: latch() is listed twice in plugins, which would count each attempt twice");
      }
      moveBeforeCookiePlugins(plugins, ID);
      gateCodeRoutes(context);
      // This starts after every other plugin, so that one which brings its own password.verify is gated too.
      // Its hook also runs last, so that an earlier hook's use of password.hash is not taken for the route's.
      plugins.push({
        id: `${ID}-password`,
        init: async () => ({ context: { password: await gatedPassword(context) } }),
        hooks: { before: [onEveryCall(async (hook) => { callOf(hook).begun = true; })] },
      });
      return { context: { claimCodes } };
    },
    endpoints: pageEndpoints(client, page, (route) => callOf(route).visit, accountsOf),
    hooks: { before: [onEveryCall((hook) => withAPIErrors(() => before(hook)))], after: [onEveryCall(after)] },
  };
}

/** @param {(endpoint: Endpoint) => Promise<unknown>} work */
function onEveryCall(work) {
  return { matcher: () => true, handler: createAuthMiddleware((hook) => work(hook)) };
}
