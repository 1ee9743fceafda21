// Serves the code page from an Express app that has no route for it.

/** @import { Request, RequestHandler, Response } from "express" */
/** @import { Pending } from "./pending.js" */
/** @import { Reply } from "./code-page.js" */
import { subscribe } from "node:diagnostics_channel";
import { parse } from "node:querystring";
import { LatchError } from "./errors.js";
import { STAND_IN } from "./pending.js";

const MAX_FORM_BYTES = 16_384;

/** @type {Map<string, Mount | null>} By path. Null if gates share one: each is then mounted by its first sign-in. */
const mounts = new Map();

// A sign-in mounts the page. With several processes, the page may be asked of one that has seen no sign-in yet.
subscribe("http.server.request.start", (message) => {
  const { request, server } = /** @type {{request: Request, server: import("node:http").Server}} */ (message);
  const mount = mounts.get(pathOf(request.url));
  if (mount) server.listeners("request").forEach((app) => mount.on(app));
});

/** Puts middleware ahead of an app's own, unless the app has chosen a place for it. */
export class Mount {
  /** @type {WeakSet<object>} */
  #apps = new WeakSet();
  #byApp = false;
  #handler;

  /**
   * @param {string} path
   * @param {RequestHandler} handler
   */
  constructor(path, handler) {
    this.#handler = handler;
    mounts.set(path, mounts.has(path) ? null : this);
  }

  /** @returns {RequestHandler} */
  byApp() {
    this.#byApp = true;
    return this.#handler;
  }

  /**
   * @param {any} app An Express app. Anything else is ignored.
   * @returns {void}
   */
  on(app) {
    if (app?.parent) return this.on(app.parent);
    if (this.#byApp || !app?.handle || !app.use || this.#apps.has(app)) return;
    this.#apps.add(app);
    const router = app._router ?? app.router;
    // Requests that are under way keep the old list, so that none skips or repeats a step.
    const stack = router.stack = [...router.stack];
    app.use(this.#handler);
    // Express 4 prepares a request in a step of its own.
    stack.splice(stack.findIndex(({ name }) => name === "expressInit") + 1, 0, stack.pop());
  }
}

/** @type {(url: string) => string} */
export const pathOf = (url) => url.replace(/\?.*/s, "");

/**
 * @param {Request} request
 * @returns {Promise<Record<string, unknown>>}
 */
export async function readForm(request) {
  if (request.readableEnded) return { ...request.body };
  const chunks = [];
  let size = 0;
  for await (const chunk of request) {
    if ((size += chunk.length) <= MAX_FORM_BYTES) chunks.push(chunk);
  }
  if (size > MAX_FORM_BYTES) throw new LatchError(400, "The form is too large.");
  const text = Buffer.concat(chunks).toString();
  try {
    return request.is("json") ? { ...JSON.parse(text) } : parse(text);
  } catch {
    throw new LatchError(400, "The body is not JSON.");
  }
}

/**
 * Turns the code page's request into the sign-in that was waiting, so that all of the app's own steps run.
 * @param {Request} request
 * @param {Pending} pending
 * @returns {void}
 */
export function becomeSignIn(request, { route, fields, passwordField = [] }) {
  // Passport calls no verify function without a password.
  const body = structuredClone(fields);
  const holder = passwordField.slice(0, -1).reduce((outer, name) => Object(outer[name] ??= {}), body);
  holder[passwordField.at(-1) ?? ""] = STAND_IN;
  // _body tells Express 4's parsers that the body has been read. That version also parses the query only once.
  Object.assign(request, { url: route, originalUrl: route, body, _body: true });
  if (Object.hasOwn(request, "query")) request.query = /** @type {{}} */ (parse(route.slice(pathOf(route).length + 1)));
}

/** @type {(response: Response, reply: Reply) => void} */
export const sendReply = (response, { status, headers, body }) => void response.status(status).set(headers).send(body);
