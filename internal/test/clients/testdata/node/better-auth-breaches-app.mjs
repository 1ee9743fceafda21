// What the app has before it adds the README's lines for breached passwords.
export { latch } from "pglatch/better-auth";
export { database, send } from "./better-auth-app.mjs";
