// Stands in for the one module of Next.js that nextCookies and the package use, since Next.js is slow to build.
import { AsyncLocalStorage } from "node:async_hooks";

export const requests = new AsyncLocalStorage();

function current(name) {
  if (!requests.getStore()) throw new Error(`\`${name}\` was called outside a request scope.`);
  return requests.getStore()[name];
}

export const headers = async () => current("headers");
export const cookies = async () => current("cookies");
