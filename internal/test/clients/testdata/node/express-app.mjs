// The generated app, and the users that it has before it adopts the package.
import { hashOf } from "./support.mjs";

export { default as app } from "./app.js";
export { send } from "./support.mjs";
export { default as passport } from "passport";
export { Strategy as LocalStrategy } from "passport-local";

export const database = process.env.APP_URL;
export const users = [];
export const find = async (login) => users.find((user) => login === user.email || login === user.id);
export const verify = async (hash, password) => hash === hashOf(password);
export const dummyHash = hashOf("the dummy's secret");
