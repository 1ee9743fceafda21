// @ts-check
// Latch for Express and pg. It needs a body parser and cookie-parser before it.
import { isIP } from "node:net";

const COOKIE = "__Host-device";

/** @typedef {{email: string, hash: string}} User */
/** @typedef {{compare: boolean, attempt: string?, retry_after: number?, known_device: boolean, message: string}} Claim */
/**
 * @typedef {object} Users
 * @property {(email: string) => Promise<User | undefined>} find
 * @property {(hash: string, password: string) => Promise<boolean>} verify
 * @property {string} dummyHash Of a random secret, and as costly as a real one.
 */

/**
 * Middleware that lets only a right password through, and sets `response.locals.user`.
 * @param {import("pg").Pool} pool Not a client in a transaction: a rollback would erase the failure.
 * @param {Users} users
 * @returns {import("express").RequestHandler}
 */
export function requirePassword(pool, users) {
  return async (request, response, next) => {
    /** @type {(status: number, text: string) => void} */
    const refuse = (status, text) => void response.status(status).type("text").send(text);
    const { email, password } = request.body ?? {};
    if (!isText(email) || !isText(password)) return refuse(400, "Send an email and a password, without NUL.");
    try {
      const login = (await users.find(email))?.email ?? email;
      const device = request.cookies[COOKIE];
      /** @type {import("pg").QueryResult<Claim>} */
      const { rows: [claim] } = await pool.query(
        "SELECT compare, attempt, retry_after, known_device, message FROM latch.claim_login_attempt($1, $2, $3)",
        [login, address(request), isText(device) ? device : null],
      );
      if (claim.retry_after) {
        response.set("Retry-After", String(claim.retry_after));
        return refuse(429, "Too many attempts.");
      }
      const user = await users.find(login); // Read again: a hash from before the claim may have been reset since.
      const candidate = claim.compare && user?.hash ? user : undefined; // No hash, no way in.
      const right = await users.verify(candidate?.hash ?? users.dummyHash, password);
      if (!candidate || !right) return refuse(401, claim.message);
      const { rows: [{ cleared }] } = await pool.query("SELECT latch.clear_login_attempt($1) AS cleared", [claim.attempt]);
      if (!cleared) return refuse(401, claim.message);
      if (!claim.known_device) { // With a second factor, do this after it.
        const { rows: [{ token }] } = await pool.query("SELECT latch.remember_device($1) AS token", [login]);
        if (token) response.cookie(COOKIE, token, { maxAge: 180 * 86400e3, secure: true, httpOnly: true, sameSite: "lax" });
      }
      response.locals.user = candidate;
    } catch (error) {
      console.error("sign-in failed:", String(error));
      return refuse(503, "Try again later.");
    }
    next();
  };
}

/**
 * Call it once a new password is committed.
 * @param {import("pg").Pool} pool
 * @param {User} user
 * @returns {Promise<void>}
 */
export async function passwordChanged(pool, user) {
  await pool.query("SELECT latch.reset_login($1)", [user.email]);
}

/**
 * @param {unknown} value
 * @returns {value is string}
 */
function isText(value) {
  return typeof value === "string" && value !== "" && !value.includes("\0");
}

/**
 * Behind a proxy `request.ip` can be "unknown" or have a port. inet takes neither, nor an IPv6 zone.
 * @param {import("express").Request} request
 * @returns {string}
 */
function address(request) {
  const forwarded = request.ip?.replace(/^\[(.+)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2") ?? "";
  const ip = isIP(forwarded) ? forwarded : request.socket.remoteAddress;
  // A null address would skip the quotas.
  if (!ip) throw new Error("the client has no address");
  return ip.split("%")[0];
}
