/** @import { AuthContext } from "better-auth" */
/** @import { SignIn } from "./routes.js" */
import { SIGN_INS } from "./routes.js";

/** @typedef {{id: string, email: string, emailVerified: boolean, twoFactorEnabled?: boolean, phoneNumber?: string}} User */
/** @typedef {User & {hash: string | null | undefined}} Account */

/**
 * Finds the account of a sign-in, as its route does.
 * @param {AuthContext} context
 * @param {SignIn} signIn
 * @param {string} login
 * @returns {Promise<Account | null>}
 */
export async function findByLogin(context, { field }, login) {
  if (field === "email") return withHash(context, (await context.internalAdapter.findUserByEmail(login))?.user);
  const value = field === "username" ? normalizeUsername(context, login) : login;
  return withHash(context, await context.adapter.findOne({ model: "user", where: [{ field, value }] }));
}

/**
 * Finds the account of a login that may be an email, a username or a phone number.
 * @param {AuthContext} context
 * @param {string} login
 * @returns {Promise<Account | null>}
 */
export async function findByAnyLogin(context, login) {
  for (const signIn of Object.values(SIGN_INS)) {
    const isOffered = signIn && (signIn.field === "email" || context.tables.user?.fields[signIn.field]);
    const account = isOffered && await findByLogin(context, signIn, login.trim());
    if (account) return account;
  }
  return null;
}

/**
 * @param {AuthContext} context
 * @param {string} id
 * @returns {Promise<Account | null>}
 */
export async function findById(context, id) {
  return withHash(context, await context.internalAdapter.findUserById(id));
}

/**
 * Finds whose hash this is, since password.verify is not told. Only a check outside its owner's session has to search.
 * @param {AuthContext} context
 * @param {string} hash
 * @returns {Promise<Account | null>}
 */
export async function findByHash(context, hash) {
  const own = context.session && await findById(context, context.session.user.id);
  if (own?.hash === hash) return own;
  /** @type {{userId: string} | null} */
  const row = await context.adapter.findOne({ model: "account", where: [{ field: "password", value: hash }] });
  return row && findById(context, row.userId);
}

/**
 * Every user must have an email, so better-auth makes one up for someone who signs up by phone or wallet.
 * @param {AuthContext} context
 * @param {User} user
 * @returns {string | null} Null for such an email, which no code would reach.
 */
export function realEmailOf(context, { email, phoneNumber }) {
  const madeUp = phoneNumber && context.getPlugin("phone-number")?.options?.signUpOnVerification?.getTempEmail(phoneNumber);
  return email === madeUp?.toLowerCase() || email.endsWith(".invalid") ? null : email;
}

/**
 * @param {AuthContext} context
 * @param {User | null | undefined} user
 * @returns {Promise<Account | null>}
 */
async function withHash(context, user) {
  if (!user) return null;
  const credential = await context.internalAdapter.findCredentialAccount(user.id);
  return { ...user, hash: credential?.password };
}

/**
 * @param {AuthContext} context
 * @param {string} username
 * @returns {string}
 */
function normalizeUsername(context, username) {
  const normalize = context.options.plugins?.find(({ id }) => id === "username")?.options?.usernameNormalization;
  if (normalize === false) return username;
  return normalize ? normalize(username) : username.toLowerCase();
}
