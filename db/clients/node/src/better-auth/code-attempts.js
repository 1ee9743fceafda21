/** @import { GenericEndpointContext as Route } from "better-auth" */
/** @import { Latch } from "../latch.js" */
/** @import { Visit } from "../visit.js" */
/** @import { CodeRoute } from "./codes.js" */
import { APIError } from "better-auth/api";
import { throwIfWaiting } from "../errors.js";
import { withAPIErrors } from "./call.js";

/** The attempts that one call to better-auth has claimed for a one-time code. */
export class CodeAttempts {
  /** @type {{userId?: string, claim: import("../latch.js").Claim}[]} */
  #open = [];
  #client;

  /** @param {Latch} client */
  constructor(client) {
    this.#client = client;
  }

  /**
   * Throws unless the route may compare its code.
   * @param {Visit} visit
   * @param {Route} route
   * @param {CodeRoute} codeRoute
   * @returns {Promise<void>}
   */
  async claim(visit, route, { holders, policy = "totp" }) {
    for (const { key, userId } of await holders(route)) {
      const claim = await this.#client.claimCode(visit, key, policy);
      if (!claim.compare) {
        throwIfWaiting({ ok: false, retryAfter: claim.retry_after, needsPass: false });
        throw invalidCode(claim.message);
      }
      this.#open.push({ userId, claim });
    }
    // A route makes a session only for a right code, and the gate must accept that before anyone is signed in.
    const adapter = route.context.internalAdapter;
    route.context.internalAdapter = {
      ...adapter,
      createSession: async (userId, ...rest) => {
        await withAPIErrors(() => this.clear(userId));
        return adapter.createSession(userId, ...rest);
      },
    };
  }

  /**
   * Reports that the code was right.
   * @param {string | undefined} provenUserId
   * @returns {Promise<void>}
   */
  async clear(provenUserId) {
    for (const { userId, claim } of this.#open.splice(0)) {
      if (userId !== undefined && userId !== provenUserId) continue;
      if (!await this.#client.clear(claim)) throw invalidCode(claim.message);
    }
  }
}

/** @type {(message: string) => APIError} */
const invalidCode = (message) => new APIError("UNAUTHORIZED", { code: "INVALID_CODE", message });
