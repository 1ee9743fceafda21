/** @import { AuthContext, GenericEndpointContext as Route } from "better-auth" */
/** @import { Account, User } from "./accounts.js" */
/** @import { Endpoint } from "./call.js" */
/** @import { CodeRoute } from "./codes.js" */
import { randomUUID } from "node:crypto";
import { tryGetCurrentAuthEndpointContext } from "@better-auth/core/context";
import { APIError, createAuthMiddleware, isAPIError } from "better-auth/api";
import { hashPassword } from "better-auth/crypto";
import { LatchError, throwIfWaiting } from "../errors.js";
import { Latch } from "../latch.js";
import { once } from "../once.js";
import { textOf } from "../text.js";
import { findByHash, findById, findByLogin } from "./accounts.js";
import { Call, withAPIErrors } from "./call.js";
import { reportingChanges } from "./changes.js";
import { CodeAttempts } from "./code-attempts.js";
import { gateCodeRoutes } from "./codes.js";
import { headersFromNext, moveBeforeCookiePlugins } from "./frameworks.js";
import { hashKey, passwordKey } from "./keys.js";
import { RESET_REQUESTS, RESETS, SECOND_STEPS, SIGN_INS } from "./routes.js";

export { withSocket } from "./call.js";

const ID = "pglatch";
const NO_ADDRESS = "pglatch: the client's address is unknown, so no address quota or ban applies: " +
  "wrap the handler in withSocket, or set address";

/** @type {typeof import("../../types/better-auth.js").latch} */
export function latch(settings = {}) {
  const { trustEmails = false, log = console.error } = settings;
  if (typeof trustEmails !== "boolean") throw new TypeError("pglatch: trustEmails must be true or false");
  const client = new Latch(settings);
  if (settings.enabled === false) return { id: ID };

  /** @type {WeakMap<AuthContext, Call>} better-auth copies its context for each call. */
  const calls = new WeakMap();
  /** @type {{verify: (hash: string, password: string) => Promise<boolean>, dummyHash: string}} */
  let hashing;
  const warn = once(log);

  /** @type {(user: User) => string} */
  const keyOf = (user) => passwordKey(user, trustEmails);

  /** @type {(endpoint: Endpoint) => Call} */
  function callOf(endpoint) {
    const call = calls.get(endpoint.context) ?? new Call(client, settings, endpoint);
    calls.set(endpoint.context, call);
    return call;
  }

  /**
   * The choke point. The account is read again after the claim, and only if it still has the hash that the route
   * read is that hash compared.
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
    if ((endpoint.request || call.frameworkHeaders) && !call.visit.address) warn(NO_ADDRESS);
    if (!signIn && !owner) return checkOtherSecret(endpoint, hash ?? "", password);
    call.verdict = await client.checkPassword(call.visit, {
      ...hashing,
      find: (login) => signIn ? findByLogin(context, signIn, login) : owner && findById(context, owner.id),
      key: (/** @type {Account} */ account) => keyOf(account),
      storedHash: (account) => account.hash === hash ? hash : null,
    }, signIn ? body?.[signIn.field] : owner?.email, password, {
      signedIn: owner !== null && owner.id === context.session?.user.id,
      loginName: signIn?.loginName,
      remember: false,
    });
    throwIfWaiting(call.verdict);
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
      { ...hashing, find: () => key, key: () => key, storedHash: () => hash }, key, password,
      { signedIn: Boolean(endpoint.context.session), remember: false });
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
    if (user) await client.passwordChanged(keyOf(user));
    callOf(endpoint).changedUserId = userId;
  }

  /**
   * @param {Endpoint} endpoint
   * @returns {Promise<object | undefined>} A reply in place of the route's.
   */
  async function before(endpoint) {
    const { context, path = "", body } = endpoint;
    const call = Object.assign(callOf(endpoint), { begun: true, asResponse: endpoint.asResponse === true });
    if (body && !endpoint.request && !endpoint.headers) call.frameworkHeaders = await headersFromNext(context);
    context.internalAdapter = reportingChanges(context.internalAdapter,
      (userId) => withAPIErrors(() => passwordChanged(endpoint, userId)));

    // A NUL would fail in the route's own look-up, before the gate could refuse it.
    const login = body?.[SIGN_INS[path]?.field ?? ""];
    if (SIGN_INS[path] && login) textOf(login, "login");

    const reset = RESET_REQUESTS[path];
    if (!reset || (reset.type && reset.type !== body?.type)) return undefined;
    return await client.mayMail(call.visit, body?.[reset.field]) ? undefined : reset.reply;
  }

  /**
   * Counts a sign-in for which the route found no hash to verify, and words each refusal as the policy does.
   * @param {Endpoint} endpoint
   * @param {APIError} error
   * @returns {Promise<Response | undefined>}
   */
  async function afterFailure(endpoint, error) {
    const call = callOf(endpoint);
    const code = error.body?.code;
    const wrongSignIn = code !== undefined && code === SIGN_INS[endpoint.path ?? ""]?.wrongCode;
    if (wrongSignIn && !call.verdict) {
      try {
        await withAPIErrors(() => check(endpoint, null, endpoint.body?.password));
      } catch (refusal) {
        if (!call.asResponse || !isAPIError(refusal)) throw refusal;
        // An error that a hook throws would be sent under the route's status, 401.
        const { body, statusCode: status, status: name, headers } = refusal;
        return Response.json(body, { status, statusText: String(name), headers });
      }
    }
    if (call.verdict?.ok === false && (wrongSignIn || code === "INVALID_PASSWORD")) {
      throw new APIError(error.status, { code, message: call.verdict.message });
    }
    return undefined;
  }

  /**
   * Clears a right code, and remembers the browser once the user has given every factor that they have.
   * @param {Endpoint} endpoint
   * @param {unknown} reply
   * @returns {Promise<void>}
   */
  async function afterSuccess(endpoint, reply) {
    const { context, path = "" } = endpoint;
    const call = callOf(endpoint);
    await call.codes?.clear(Object(reply).user?.id);
    const user = context.newSession?.user;
    if (call.changedUserId) {
      await rememberChanger(endpoint, call.changedUserId);
    } else if (SIGN_INS[path] && call.verdict?.ok && !call.verdict.knownDevice) {
      const key = keyOf(call.verdict.user);
      if (user && !call.verdict.user.twoFactorEnabled) await client.rememberDevice(call.visit, key);
      else call.visit.dropToken(key);
    } else if (SECOND_STEPS.includes(path) && user && !call.visit.cookie.holds(keyOf(user))) {
      await client.rememberDevice(call.visit, keyOf(user));
    }
  }

  /**
   * Remembers the browser that set a password, unless it is an admin's. A reset proves no second factor, so a user
   * who has one gets only a pass through a siege.
   * @param {Endpoint} endpoint
   * @param {string} userId
   * @returns {Promise<void>}
   */
  async function rememberChanger(endpoint, userId) {
    const { context, path = "" } = endpoint;
    const signedIn = context.session?.user.id === userId;
    // The user is read now, because a reset by a mailed code also verifies the email, which changes the key.
    const user = (signedIn || RESETS.includes(path)) && await findById(context, userId);
    if (!user) return;
    if (user.twoFactorEnabled && !signedIn) await client.givePass(callOf(endpoint).visit, keyOf(user));
    else await client.rememberDevice(callOf(endpoint).visit, keyOf(user));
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
    /** @type {() => Endpoint} */
    const current = () => /** @type {Endpoint | undefined} */ (tryGetCurrentAuthEndpointContext()) ?? { context };
    return {
      ...password,
      verify: (data) => withAPIErrors(() => check(current(), data.hash, data.password)),
      // A sign-in hashes only to spend time on an unknown login. The gate's dummy does that, unless it refuses first.
      async hash(typed) {
        const endpoint = current();
        const signIn = SIGN_INS[endpoint.path ?? ""];
        const call = calls.get(endpoint.context);
        if (signIn && call?.begun && !call.verdict) throw new APIError("UNAUTHORIZED", { code: signIn.wrongCode });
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
      plugins.push({ id: `${ID}-password`, init: async () => ({ context: { password: await gatedPassword(context) } }) });
      return { context: { claimCodes } };
    },
    hooks: {
      before: [{ matcher: () => true, handler: createAuthMiddleware((hook) => withAPIErrors(() => before(hook))) }],
      after: [{
        matcher: () => true,
        handler: createAuthMiddleware(async (hook) => {
          const { returned } = hook.context;
          if (isAPIError(returned)) return afterFailure(hook, returned);
          // The session is made by now, so a failure to remember the device is only logged.
          await afterSuccess(hook, returned).catch((error) => { if (!(error instanceof LatchError)) throw error; });
          const { cookie } = callOf(hook);
          if (cookie) hook.setHeader("set-cookie", cookie);
          return undefined;
        }),
      }],
    },
  };
}
