// What the plugin knows of better-auth's own routes and its official plugins'. Other routes are gated without a row.

/**
 * @typedef {object} SignIn
 * @property {"email" | "username" | "phoneNumber"} field Names the login, in the body and in the table of users.
 * @property {string} name The route's name in auth.api.
 * @property {string} loginName What a refusal calls the login.
 * @property {string} wrongCode
 */

/** @type {Record<string, SignIn | undefined>} */
export const SIGN_INS = {
  "/sign-in/email": { name: "signInEmail", field: "email", loginName: "email", wrongCode: "INVALID_EMAIL_OR_PASSWORD" },
  "/sign-in/username": {
    name: "signInUsername", field: "username", loginName: "username", wrongCode: "INVALID_USERNAME_OR_PASSWORD",
  },
  "/sign-in/phone-number": {
    name: "signInPhoneNumber", field: "phoneNumber", loginName: "phone number", wrongCode: "INVALID_PHONE_NUMBER_OR_PASSWORD",
  },
};

/**
 * @typedef {object} ResetRequest
 * @property {string} field Says where the link or code goes.
 * @property {object} reply What the route answers for everyone, which a request that is held back gets too.
 * @property {string} [type] The route asks for a reset only if its body has this type.
 */

/** @type {Record<string, ResetRequest | undefined>} */
export const RESET_REQUESTS = {
  "/request-password-reset": {
    field: "email",
    reply: { status: true, message: "If this email exists in our system, check your email for the reset link" },
  },
  "/email-otp/request-password-reset": { field: "email", reply: { success: true } },
  "/forget-password/email-otp": { field: "email", reply: { success: true } },
  "/email-otp/send-verification-otp": { field: "email", reply: { success: true }, type: "forget-password" },
  "/phone-number/request-password-reset": { field: "phoneNumber", reply: { status: true } },
};

export const RESETS = ["/reset-password", "/email-otp/reset-password", "/phone-number/reset-password"];

export const NEW_USERS = ["/sign-up/email", "/admin/create-user"];

/** Whoever gets through one of these has read the account's mail. */
export const MAILBOX_PROOFS = ["/magic-link/verify", "/verify-email", "/sign-in/email-otp", "/email-otp/verify-email"];

export const SECOND_STEPS = ["/two-factor/verify-totp", "/two-factor/verify-otp", "/two-factor/verify-backup-code"];
