// The app from better-auth-app.mjs, served with and without the package, and a way to make its users.
import { latch } from "pglatch/better-auth";
import "./better-auth-adopted.mjs";
import { app, betterAuth, database, options, toNodeHandler } from "./better-auth-app.mjs";
import { Browser, right, serve } from "./support.mjs";

export const url = `${await serve(app)}/api/auth`;
export const unadopted = `${await serve(toNodeHandler(betterAuth(options)))}/api/auth`;
export const variant = (settings, more = {}) =>
  betterAuth({ ...options, ...more, plugins: [latch({ database, ...settings }), ...more.plugins ?? options.plugins] });
export const setColumn = (id, column, value) =>
  options.database.query(`UPDATE "user" SET "${column}" = $2 WHERE id = $1`, [id, value]);

let count = 0;

// The user signs up before the package is adopted, so each use of `browser` shows that a live session survives that.
export async function signUp() {
  const user = { email: `user${++count}@example.com`, username: `user${count}`, phoneNumber: `+1555010${count}` };
  const browser = new Browser(unadopted);
  const { text } = await browser.post("/sign-up/email", { ...user, phoneNumber: undefined, name: "A", password: right });
  user.id = JSON.parse(text).user.id;
  await setColumn(user.id, "phoneNumber", user.phoneNumber);
  await setColumn(user.id, "emailVerified", true);
  return { user, browser: Object.assign(browser, { url }) };
}
