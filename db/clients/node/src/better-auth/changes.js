/** @import { AuthContext } from "better-auth" */
import { queueAfterTransactionHook } from "@better-auth/core/context";

/**
 * Returns an adapter that reports each replaced password once it is committed. better-auth's database hooks cannot:
 * after a reset they are not told whose password it was.
 * @param {AuthContext["internalAdapter"]} adapter
 * @param {(userId: string) => Promise<void>} changed
 * @returns {AuthContext["internalAdapter"]}
 */
export function reportingChanges(adapter, changed) {
  /** @type {(userId: string) => Promise<void>} */
  const report = (userId) => queueAfterTransactionHook(() => changed(userId));
  return {
    ...adapter,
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
