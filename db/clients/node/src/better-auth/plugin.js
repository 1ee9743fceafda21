/** @import { AuthContext } from "better-auth" */
/** @import { Account } from "./accounts.js" */
/** @import { Endpoint } from "./call.js" */
import { randomUUID } from "node:crypto";
import { tryGetCurrentAuthEndpointContext } from "@better-auth/core/context";
import { APIError, createAuthMiddleware, isAPIError } from "better-auth/api";
import { hashPassword } from "better-auth/crypto";
import { LatchError, throwIfWaiting } from "../errors.js";
import { Latch } from "../latch.js";
import { textOf } from "../text.js";
import { findByHash, findById, findByLogin } from "./accounts.js";
import { Call, withAPIErrors } from "./call.js";
import { reportingChanges } from "./changes.js";
import { RESET_REQUESTS, RESETS, SECOND_STEPS, SIGN_INS } from "./routes.js";

export { withSocket } from "./call.js";

const NO_ADDRESS = "pglatch: the client's address is unknown, so no address quota or ban applies: " +
  "wrap the handler in withSocket, or set address";
const NO_OWNER = "pglatch: password.verify was given a hash that is no account's current password, so it cannot be " +
  "counted: compare other secrets with verifyPassword from better-auth/crypto";

/** @type {typeof import("../../types/better-auth.js").latch} */
export function latch(settings = {}) {
  const client = new Latch(settings);
  if (settings.enabled === false) return { id: "pglatch" };

  /** @type {WeakMap<AuthContext, Call>} better-auth copies its context for each call. */
  const calls = new WeakMap();
  /** @type {{verify: (hash: string, password: string) => Promise<boolean>, dummyHash: string}} */
  let hashing;
  let warned = false;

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
    if (!signIn && !owner) throw new Error(NO_OWNER);
    if (endpoint.request && !call.visit.address && !warned) {
      warned = true;
      (settings.log ?? console.error)(NO_ADDRESS);
    }
    call.verdict = await client.checkPassword(call.visit, {
      ...hashing,
      find: (login) => signIn ? findByLogin(context, signIn, login) : owner && findById(context, owner.id),
      key: (/** @type {Account} */ account) => account.email,
      storedHash: (account) => account.hash === hash ? hash : null,
    }, signIn ? body?.[signIn.field] : owner?.email, password, {
      signedIn: owner !== null && owner.id === context.session?.user.id,
      remember: false,
    });
    throwIfWaiting(call.verdict);
    return call.verdict.ok;
  }

  /**
   * @param {Endpoint} endpoint
   * @param {string} userId
   * @returns {Promise<void>}
   */
  async function passwordChanged(endpoint, userId) {
    const { context, path = "" } = endpoint;
    const user = await context.internalAdapter.findUserById(userId);
    if (!user) return;
    await client.passwordChanged(user.email);
    // An admin's browser does not become the user's.
    if (RESETS.includes(path) || context.session?.user.id === userId) {
      await client.rememberDevice(callOf(endpoint).visit, user.email);
    }
  }

  /**
   * @param {Endpoint} endpoint
   * @returns {Promise<object | undefined>} A reply in place of the route's.
   */
  async function before(endpoint) {
    const { context, path = "", body } = endpoint;
    const call = Object.assign(callOf(endpoint), { begun: true, asResponse: endpoint.asResponse === true });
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
   * Remembers the browser of a sign-in, after the second factor if the user has one.
   * @param {Endpoint} endpoint
   * @returns {Promise<void>}
   */
  async function afterSuccess(endpoint) {
    const { context, path = "" } = endpoint;
    const call = callOf(endpoint);
    const user = context.newSession?.user;
    if (SIGN_INS[path] && call.verdict?.ok && !call.verdict.knownDevice) {
      const { email } = call.verdict.user;
      if (user && !user.twoFactorEnabled) await client.rememberDevice(call.visit, email);
      else call.visit.dropToken(email);
    } else if (SECOND_STEPS.includes(path) && user && !call.visit.cookie.holds(user.email)) {
      await client.rememberDevice(call.visit, user.email);
    }
  }

  return {
    id: "pglatch",
    async init(context) {
      const { password } = context;
      hashing = {
        verify: (hash, typed) => password.verify({ hash, password: typed }),
        dummyHash: await (context.options.emailAndPassword?.password?.hash ?? hashPassword)(randomUUID()),
      };
      /** @type {() => Endpoint} */
      const current = () => /** @type {Endpoint | undefined} */ (tryGetCurrentAuthEndpointContext()) ?? { context };
      return { context: { password: {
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
      } } };
    },
    hooks: {
      before: [{ matcher: () => true, handler: createAuthMiddleware((hook) => withAPIErrors(() => before(hook))) }],
      after: [{
        matcher: () => true,
        handler: createAuthMiddleware(async (hook) => {
          const { returned } = hook.context;
          if (isAPIError(returned)) return afterFailure(hook, returned);
          // The session is made by now, so a failure to remember the device is only logged.
          await afterSuccess(hook).catch((error) => { if (!(error instanceof LatchError)) throw error; });
          const { cookie } = callOf(hook);
          if (cookie) hook.setHeader("set-cookie", cookie);
          return undefined;
        }),
      }],
    },
  };
}
