/** @import { User } from "./accounts.js" */
import { createHmac } from "node:crypto";

const MAX_LOGIN_LENGTH = 320;

/**
 * Returns the key under which a user's passwords are counted. Anyone can sign up with an email that is another
 * app's login. If that shared its budget, their own sign-ins would clear their guesses at it.
 * @param {User} user
 * @param {boolean} trustEmails
 * @returns {string}
 */
export function passwordKey(user, trustEmails) {
  return user.emailVerified || trustEmails ? user.email : privateKey(user);
}

/**
 * Returns a key that no other account has. The id alone is not enough, since two apps may both number their users.
 * @param {Pick<User, "id" | "email">} user
 * @returns {string}
 */
export function privateKey({ id, email }) {
  return `better-auth:${id}:${email}`.slice(0, MAX_LOGIN_LENGTH);
}

/**
 * Returns the key of a hash that is no account's password, such as a plugin's own PIN. Keys are logged, so this one
 * says nothing about the hash.
 * @param {string} hash
 * @param {string} secret
 * @returns {string}
 */
export function hashKey(hash, secret) {
  return `better-auth:hash:${createHmac("sha256", secret).update(hash).digest("hex").slice(0, 32)}`;
}
