// better-auth on PostgreSQL, with each official plugin that checks or sets a password, before it adopts the package.
import { getMigrations } from "better-auth/db/migration";
import { admin, bearer, emailOTP, phoneNumber, twoFactor, username } from "better-auth/plugins";
import express from "express";
import pg from "pg";
import { hashOf } from "./support.mjs";

export { betterAuth } from "better-auth";
export { toNodeHandler } from "better-auth/node";
export { send } from "./support.mjs";

export const app = express();
export const database = process.env.APP_URL;
export const sent = [];
export const spent = { hashes: 0, codes: 0 };

// better-auth decrypts a stored code in order to compare it.
const countingStore = { encrypt: async (code) => code, decrypt: async (code) => (spent.codes++, code) };

const spend = (password) => (spent.hashes++, hashOf(password));

export const options = {
  baseURL: "http://127.0.0.1",
  secret: crypto.randomUUID(),
  logger: { disabled: true },
  database: new pg.Pool({ connectionString: database, allowExitOnIdle: true }),
  user: { deleteUser: { enabled: true } },
  emailAndPassword: {
    enabled: true,
    password: { hash: async (typed) => spend(typed), verify: async ({ hash, password }) => hash === spend(password) },
    sendResetPassword: async ({ token }) => sent.push(token),
  },
  plugins: [
    admin(), username(), bearer(),
    twoFactor({
      skipVerificationOnEnable: true,
      accountLockout: { enabled: false },
      otpOptions: { sendOTP: ({ otp }) => sent.push(otp), storeOTP: countingStore, allowedAttempts: 100 },
      backupCodeOptions: { storeBackupCodes: countingStore },
    }),
    emailOTP({
      sendVerificationOTP: async ({ otp }) => sent.push(otp),
      storeOTP: countingStore, allowedAttempts: 100, changeEmail: { enabled: true, verifyCurrentEmail: true },
    }),
    phoneNumber({
      sendOTP: ({ code }) => sent.push(code),
      sendPasswordResetOTP: ({ code }) => sent.push(code),
      verifyOTP: ({ code }) => (spent.codes++, code === sent.at(-1)),
    }),
  ],
};
await (await getMigrations(options)).runMigrations();
