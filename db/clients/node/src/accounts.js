// What the package asks of the app's users.

/** @import * as Public from "../types/index.js" */
/** @import { Pending, Signer } from "./pending.js" */
/** @import { Visit } from "./visit.js" */
import { isGenuine } from "./pending.js";
import { fold } from "./text.js";

/**
 * Returns the user if the password is theirs. It spends one hash in every case, so that all refusals take as long.
 * @template User
 * @param {Public.Accounts<User>} accounts
 * @param {User | null | undefined} user
 * @param {string} password
 * @returns {Promise<User | null>}
 */
export async function compare(accounts, user, password) {
  const hash = user && accounts.storedHash(user);
  const right = await accounts.verify(hash || accounts.dummyHash, password);
  return user && hash && right === true ? user : null;
}

/**
 * @param {unknown} key
 * @returns {string}
 */
export function checkedKey(key) {
  if (typeof key !== "string" || key === "") throw new TypeError("pglatch: a user's key must be their stored login");
  return key;
}

/**
 * Returns the key under which a typed login is counted.
 * @template User
 * @param {Public.Accounts<User>} accounts
 * @param {string} login
 * @returns {Promise<string>}
 */
export async function keyFor(accounts, login) {
  const user = await accounts.find(login);
  return user ? checkedKey(accounts.key(user)) : fold(login);
}

/**
 * @template User
 * @param {Public.Accounts<User>} accounts
 * @param {User} user
 * @returns {Signer}
 */
export function signerOf(accounts, user) {
  return { secret: accounts.secret ?? accounts.dummyHash, key: accounts.key(user), hash: accounts.storedHash(user) ?? "" };
}

/**
 * @template User
 * @param {Visit} visit
 * @param {Public.Accounts<User>} accounts
 * @param {User | null | undefined} user
 * @param {Pending} pending
 * @returns {boolean}
 */
export function isGenuineFor(visit, accounts, user, pending) {
  return Boolean(user && accounts.storedHash(user) && isGenuine(visit, signerOf(accounts, user), pending));
}
