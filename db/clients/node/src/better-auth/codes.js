// better-auth compares one-time codes inside its routes, where no setting reaches. So the claim is added to each such
// route as its last middleware. Unlike a hook, that sees the body and the session that the route itself will see.

/** @import { AuthContext, GenericEndpointContext as Route } from "better-auth" */
/** @import { CodePolicy } from "../latch.js" */
import { createAuthMiddleware, getAuthoritativeSessionFromCtx } from "better-auth/api";
import { fold, loginOf } from "../text.js";
import { privateKey } from "./keys.js";

/**
 * Whom a code is counted against.
 * @typedef {object} Holder
 * @property {string} key
 * @property {string} [userId] If set, only this user's success clears the attempt.
 */

/**
 * @typedef {object} CodeRoute
 * @property {(route: Route) => Promise<Holder[]>} holders Finds none if the route will compare nothing.
 * @property {CodePolicy} [policy]
 */

/** @type {(field: string) => CodeRoute} */
const mailedTo = (field) => ({ holders: async ({ body }) => [recipient(loginOf(body[field], field))] });

/** @type {CodeRoute} */
const texted = { holders: async ({ body }) => [recipient(loginOf(body.phoneNumber, "number").replace(/\D/g, ""))] };

/** @type {Record<string, Record<string, CodeRoute | undefined> | undefined>} By plugin, then by endpoint. */
const CODE_ROUTES = {
  "two-factor": {
    verifyTOTP: { holders: secondStepUsers },
    verifyTwoFactorOTP: { holders: secondStepUsers },
    verifyBackupCode: { holders: secondStepUsers, policy: "recovery" },
  },
  "email-otp": {
    checkVerificationOTP: mailedTo("email"),
    verifyEmailOTP: mailedTo("email"),
    signInEmailOTP: mailedTo("email"),
    resetPasswordEmailOTP: mailedTo("email"),
    changeEmailEmailOTP: mailedTo("newEmail"),
    requestEmailChangeEmailOTP: { holders: currentEmail },
  },
  "phone-number": { verifyPhoneNumber: texted, consumePhoneNumberOTP: texted, resetPasswordPhoneNumber: texted },
};

/** @type {WeakSet<object>} */
const gated = new WeakSet();

/**
 * Makes each route that compares a code call its context's `claimCodes` first. The function is looked up in the
 * context because two instances of better-auth may share one plugin's routes.
 * @param {AuthContext} context
 * @returns {void}
 */
export function gateCodeRoutes(context) {
  for (const { id, endpoints = {} } of context.options.plugins ?? []) {
    const known = CODE_ROUTES[id];
    if (!known) continue;
    for (const [name, endpoint] of Object.entries(endpoints)) {
      const options = /** @type {{use: unknown[], body?: object}} */ (endpoint.options);
      const codeRoute = known[name];
      if (!codeRoute && takesCode(options.body)) {
        throw new Error(`pglatch: ${id}'s endpoint ${name} takes a code that this version cannot count: update pglatch`);
      }
      if (!codeRoute || gated.has(endpoint)) continue;
      gated.add(endpoint);
      options.use.push(createAuthMiddleware(async (route) => {
        const { claimCodes } = /** @type {{claimCodes?: (route: Route, codeRoute: CodeRoute) => Promise<void>}} */ (route.context);
        await claimCodes?.(route, codeRoute);
      }));
    }
  }
}

/** @type {(schema: {shape?: object} | undefined) => boolean} */
const takesCode = (schema) => ["code", "otp"].some((field) => field in (schema?.shape ?? {}));

/**
 * Anyone can try a code that was mailed or texted. The date in the key stops a stranger from using the policy's
 * limit on failures in a row to block the recipient for good.
 * @param {string} address
 * @returns {Holder}
 */
function recipient(address) {
  return { key: `better-auth:${new Date().toISOString().slice(0, 10)}:${fold(address)}` };
}

/**
 * @param {Route} route
 * @returns {Promise<Holder[]>}
 */
async function currentEmail({ context, body }) {
  const compares = context.getPlugin("email-otp")?.options?.changeEmail?.verifyCurrentEmail && body.otp;
  return compares && context.session ? [recipient(context.session.user.email)] : [];
}

/**
 * The route takes the session's user, or else the one whose sign-in is pending. If a request names both, both are
 * counted, since the session could end before the route reads it.
 * @param {Route} route
 * @returns {Promise<Holder[]>}
 */
async function secondStepUsers(route) {
  const { context } = route;
  const given = context.session;
  const stored = await getAuthoritativeSessionFromCtx(route);
  context.session = given;
  const challenge = await route.getSignedCookie(context.createAuthCookie("two_factor").name, context.secret);
  const pending = challenge ? await context.internalAdapter.findVerificationValue(challenge) : null;
  const users = [given?.user, stored?.user, pending && await context.internalAdapter.findUserById(pending.value)];
  const holders = users.flatMap((user) => user ? [{ key: privateKey(user), userId: user.id }] : []);
  return holders.filter(({ userId }, i) => i === holders.findIndex((each) => each.userId === userId));
}
