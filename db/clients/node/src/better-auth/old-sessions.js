/** @import { AuthContext } from "better-auth" */

const FIRST_SEEN = "pglatch-first-seen";
const KEPT = 10 * 365 * 24 * 60 * 60 * 1000; // In milliseconds. Use renews a session, so it has no last day.

/** Finds the sessions that began before the plugin was added. Its notes are rows of better-auth's verification table. */
export class OldSessions {
  /** @type {number | undefined} */
  #firstSeen;

  /**
   * Returns true, once, for such a session, unless an admin is impersonating its user, or the password has changed since.
   * @param {AuthContext} context
   * @param {{id: string, userId: string, createdAt: Date | string, impersonatedBy?: string}} session
   * @returns {Promise<boolean>}
   */
  async adopt({ internalAdapter: adapter }, { id, userId, createdAt, impersonatedBy }) {
    /** @type {(identifier: string) => Promise<{value: string} | null>} */
    const note = (identifier) =>
      adapter.createVerificationValue({ identifier, value: String(Date.now()), expiresAt: new Date(Date.now() + KEPT) });
    this.#firstSeen ??= Number((await adapter.findVerificationValue(FIRST_SEEN) ?? await note(FIRST_SEEN))?.value);
    const began = new Date(createdAt).getTime();
    const adopted = `pglatch-adopted-${id}`;
    if (!(began < this.#firstSeen) || impersonatedBy || await adapter.findVerificationValue(adopted)) return false;
    const credential = await adapter.findCredentialAccount(userId);
    return await note(adopted) !== null && credential !== null && new Date(credential.updatedAt).getTime() <= began;
  }
}
