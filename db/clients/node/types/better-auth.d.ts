import type { IncomingMessage } from "node:http";
import type { BetterAuthPlugin } from "better-auth";
import type { Awaitable, Settings } from "./index.js";

export interface PluginSettings extends Omit<Settings, "policy"> {
  /** The default is `login`. A function chooses one for each request, and gets no headers from a script. */
  policy?: string | ((headers: Headers) => string);
  /** Where a user's codes go. Return null for a made-up email. The default does so for better-auth's own. */
  email?: (user: { id: string; email: string }) => string | null | undefined;
  /** The app's page for a new password, to which the mail about a breached one leads. The default is `/reset-password`. */
  resetPage?: string;
  /** Says whether the request carries a solved CAPTCHA. It is asked only under siege. */
  captcha?: (headers: Headers) => Awaitable<boolean>;
  /** For a host that hides the socket: returns the client's address from a header that the host itself sets. */
  address?: (headers: Headers) => string | null | undefined;
  /** True counts an unverified email under the email too. It is safe only if no other app uses the policy. */
  trustEmails?: boolean;
}

/** Gates every check of a password or a one-time code. It may be listed anywhere among the plugins. */
export function latch(settings?: PluginSettings): Pick<BetterAuthPlugin, "init" | "hooks" | "endpoints"> & { id: "pglatch" };

/** Wraps a Node request handler, so that the plugin learns the socket's address, which better-auth drops. */
export function withSocket<Request extends IncomingMessage, Rest extends unknown[], Result>(
  handler: (request: Request, ...rest: Rest) => Result,
): (request: Request, ...rest: Rest) => Result;
