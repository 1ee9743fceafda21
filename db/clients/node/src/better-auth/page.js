/** @import { GenericEndpointContext as Route } from "better-auth" */
/** @import { Accounts } from "../../types/index.js" */
/** @import { CodePage, Reply } from "../code-page.js" */
/** @import { Latch } from "../latch.js" */
/** @import { Pending } from "../pending.js" */
/** @import { Visit } from "../visit.js" */
/** @import { Account } from "./accounts.js" */
/** @import { Endpoint } from "./call.js" */
import { AsyncLocalStorage } from "node:async_hooks";
import { createAuthEndpoint, getEndpoints, isAPIError } from "better-auth/api";
import { redirectTo } from "../code-page.js";
import { STAND_IN } from "../pending.js";
import { withAPIErrors } from "./call.js";
import { SIGN_INS } from "./routes.js";

const PATH = "/latch/code";

/** @type {AsyncLocalStorage<Visit>} The code page's visit, while it runs a sign-in again. */
export const resuming = new AsyncLocalStorage();

/** @type {(endpoint: Endpoint) => string} */
export const pagePath = ({ context }) =>
  (context.baseURL ? new URL(context.baseURL).pathname : context.options.basePath ?? "/api/auth").replace(/\/$/, "") + PATH;

/**
 * @param {Latch} client
 * @param {CodePage} page
 * @param {(route: Route) => Visit} visitOf
 * @param {(route: Route) => Accounts<Account>} accountsOf
 * @returns {import("better-auth").BetterAuthPlugin["endpoints"]}
 */
export function pageEndpoints(client, page, visitOf, accountsOf) {
  const metadata = { allowedMediaTypes: ["application/x-www-form-urlencoded", "application/json"] };
  return {
    latchCode: createAuthEndpoint(PATH, { method: ["GET", "POST"], metadata }, async (route) => {
      const visit = visitOf(route);
      const form = route.request?.method === "POST" || route.body ? { ...Object(route.body) } : undefined;
      const answer = await page.answer(visit, accountsOf(route), { action: pagePath(route), back: route.query?.back, form });
      return "route" in answer ? resume(route, page, visit, answer) : responseOf(answer);
    }),
    latchStatus: createAuthEndpoint("/latch/status", { method: "GET" }, async (route) => {
      route.setHeader("Cache-Control", "no-store");
      return { needsPass: await withAPIErrors(() => client.needsPass(visitOf(route))) };
    }),
  };
}

/**
 * Runs the sign-in that was waiting, with every hook of the app and its plugins.
 * @param {Route} route
 * @param {CodePage} page
 * @param {Visit} visit
 * @param {Pending} pending
 * @returns {Promise<Response>}
 */
async function resume(route, page, visit, { route: path, fields, back }) {
  const { context } = route;
  const headers = new Headers(route.headers);
  headers.set("content-type", "application/json");
  const { api } = /** @type {{api: any}} */ (getEndpoints(context, context.options));
  const body = { ...fields, password: STAND_IN };
  const request = new Request(context.baseURL + path, { method: "POST", headers, body: JSON.stringify(body) });
  /** @type {Response} */
  const reply = await resuming.run(visit, api[SIGN_INS[path]?.name ?? ""], { body, headers, request, asResponse: true })
    .catch((/** @type {unknown} */ error) => {
      if (!isAPIError(error)) throw error;
      return Response.json({ ...error.body }, { status: error.statusCode });
    });
  const response = responseOf(reply.status < 400 ? redirectTo(reply.headers.get("location") ?? "/") : page.show(visit, reply.status,
    { step: "refused", action: pagePath(route), back, alert: String(Object(await reply.json().catch(() => null)).message ?? "") }));
  for (const cookie of reply.headers.getSetCookie()) response.headers.append("Set-Cookie", cookie);
  return response;
}

/** @type {(reply: Reply) => Response} */
export const responseOf = ({ status, headers, body }) => new Response(body || null, { status, headers });
