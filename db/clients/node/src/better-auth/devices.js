// When a browser becomes known other than by a password.

/** @import { Latch } from "../latch.js" */
/** @import { User } from "./accounts.js" */
/** @import { Call, Endpoint } from "./call.js" */
import { findById } from "./accounts.js";
import { privateKey } from "./keys.js";
import { OldSessions } from "./old-sessions.js";
import { MAILBOX_PROOFS, NEW_USERS, RESETS, SECOND_STEPS, SIGN_INS } from "./routes.js";

export class Devices {
  #oldSessions = new OldSessions();
  #client;
  #keyOf;

  /**
   * @param {Latch} client
   * @param {(user: User) => string} keyOf
   */
  constructor(client, keyOf) {
    this.#client = client;
    this.#keyOf = keyOf;
  }

  /**
   * @param {Endpoint} endpoint
   * @param {Call} call One that succeeded.
   * @param {any} reply
   * @returns {Promise<void>}
   */
  async remember(endpoint, call, reply) {
    const { context, path = "", request } = endpoint;
    if (call.changedUserId) return this.#rememberChanger(context, path, call, call.changedUserId);
    const signedIn = /** @type {User | undefined} */ (context.newSession?.user);
    if (SECOND_STEPS.includes(path) || await isTrustedByTwoFactor(endpoint, signedIn)) {
      if (signedIn && !this.#holds(call, signedIn)) await this.#client.rememberDevice(call.visit, this.#keyOf(signedIn));
    } else if (NEW_USERS.includes(path) && !call.hasClient) {
      // The reply to a sign-up with an email that is taken may name a user who does not exist.
      const user = reply?.user && await findById(context, reply.user.id);
      if (user) await this.#client.waive(this.#keyOf(user), call.policy);
    } else if (path === "/sign-up/email" && !signedIn) {
      // If the email is taken, the reply's user is made up. Its token fits no account, and makes both replies look alike.
      if (reply?.user) await this.#client.rememberDevice(call.visit, privateKey(reply.user));
    } else if (path === "/sign-up/email" || MAILBOX_PROOFS.includes(path)) {
      const id = signedIn?.id ?? call.verifiedUserId;
      const user = id && await findById(context, id);
      if (user && !user.twoFactorEnabled) await this.#client.rememberDevice(call.visit, this.#keyOf(user));
    } else if (path === "/get-session" && request && reply?.user && call.visit.keepsCookies) {
      // Only a request is sure to carry the cookie back, which a call of auth.api may drop.
      if (reply.user.twoFactorEnabled || this.#holds(call, reply.user)) return;
      if (await this.#oldSessions.adopt(context, reply.session)) await this.#client.adoptSession(call.visit, this.#keyOf(reply.user));
    }
  }

  /**
   * Remembers the browser that set a password, unless it is an admin's. A reset proves no second factor, so a user
   * who has one gets only a pass through a siege.
   * @param {Endpoint["context"]} context
   * @param {string} path
   * @param {Call} call
   * @param {string} userId
   * @returns {Promise<void>}
   */
  async #rememberChanger(context, path, call, userId) {
    const signedIn = context.session?.user.id === userId;
    // The user is read now, because a reset by a mailed code also verifies the email, which changes the key.
    const user = (signedIn || RESETS.includes(path)) && await findById(context, userId);
    if (!user) return;
    if (user.twoFactorEnabled && !signedIn) await this.#client.givePass(call.visit, this.#keyOf(user));
    else await this.#client.rememberDevice(call.visit, this.#keyOf(user));
  }

  /**
   * @param {Call} call
   * @param {User} user
   * @returns {boolean}
   */
  #holds(call, user) {
    return call.visit.cookie.holds(this.#keyOf(user));
  }
}

/**
 * Says whether the two-factor plugin spared this sign-in its second step, because the browser gave it before.
 * @param {Endpoint} endpoint
 * @param {User | undefined} signedIn
 * @returns {Promise<boolean>}
 */
async function isTrustedByTwoFactor(endpoint, signedIn) {
  if (!signedIn?.twoFactorEnabled || !SIGN_INS[endpoint.path ?? ""]) return false;
  return await Object(endpoint.context.getPlugin("two-factor")).shouldRequireTwoFactor?.(endpoint) === false;
}
