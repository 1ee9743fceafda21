/** @import { AuthContext } from "better-auth" */
import { queueAfterTransactionHook } from "@better-auth/core/context";

/**
 * Returns an adapter that reports each replaced password once it is committed. better-auth's database hooks cannot:
 * after a reset they are not told whose password it was.
 * @param {AuthContext["internalAdapter"]} adapter
 * @param {(userId: string) => Promise<void>} changed
 * @param {(userId: string) => void} verified Told whose email was verified.
 * @returns {AuthContext["internalAdapter"]}
 */
export function reportingChanges(adapter, changed, verified) {
  /** @type {(userId: string) => Promise<void>} */
  const report = (userId) => queueAfterTransactionHook(() => changed(userId));
  /** @type {<User extends {id: string} | null>(user: User, data: {emailVerified?: unknown}) => User} */
  function noting(user, { emailVerified }) {
    if (user && emailVerified === true) verified(user.id);
    return user;
  }
  return {
    ...adapter,
    updateUser: /** @type {typeof adapter.updateUser} */ (async (id, data) => noting(await adapter.updateUser(id, data), data)),
    updateUserByEmail: /** @type {typeof adapter.updateUserByEmail} */ (async (email, data) =>
      noting(await adapter.updateUserByEmail(email, data), data)),
    async updatePassword(userId, password) {
      await adapter.updatePassword(userId, password);
      await report(userId);
    },
    async updateAccount(id, data) {
      const account = await adapter.updateAccount(id, data);
      if (account && data.password) await report(account.userId);
      return account;
    },
    // A reset gives a first password this way. Signing up does not, and so lifts no lock on someone else's email.
    createAccount: /** @type {typeof adapter.createAccount} */ (async (data) => {
      const account = await adapter.createAccount(data);
      if (account && data.password) await report(account.userId);
      return account;
    }),
  };
}
