// In a server action there is no reply to add a cookie to. A cookie plugin, such as nextCookies, copies cookies to
// the framework instead.

/** @import { AuthContext, BetterAuthPlugin } from "better-auth" */

/**
 * Moves the plugin ahead of any cookie plugin, which copies only the cookies that are set before its turn.
 * @param {BetterAuthPlugin[]} plugins better-auth's own copy of the list.
 * @param {string} id
 * @returns {void}
 */
export function moveBeforeCookiePlugins(plugins, id) {
  const own = plugins.findIndex((plugin) => plugin.id === id);
  const first = plugins.findIndex((plugin) => /-cookies\b/.test(plugin.id));
  if (first !== -1 && first < own) plugins.splice(first, 0, ...plugins.splice(own, 1));
}

/**
 * Returns the headers of the request that Next.js is serving, since a server action need not pass them to auth.api.
 * @param {AuthContext} context
 * @returns {Promise<Headers | undefined>}
 */
export async function headersFromNext(context) {
  if (!context.hasPlugin("next-cookies")) return undefined;
  try {
    // @ts-expect-error Only an app on Next.js has this module.
    const { headers } = await import("next/headers.js");
    return new Headers([...await headers()]);
  } catch {
    return undefined; // A script or a job, which serves no request.
  }
}
