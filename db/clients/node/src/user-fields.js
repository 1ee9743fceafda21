// Express has no user model, so these read the names that apps usually give their fields.

const SECOND_FACTOR = /^(is|has)?_?([th]?otp|two_?factor|second_?factor|2fa|mfa)/i;
const VERIFIED_EMAIL = /^(is_?)?email_?(verified|confirmed)(_?at)?$/i;

/**
 * Returns the name of a field that suggests that the user has a second factor, such as totpSecret or mfa_enabled.
 * @param {unknown} user
 * @returns {string | undefined}
 */
export function secondFactorField(user) {
  return Object.entries(fieldsOf(user)).find(([name, value]) => SECOND_FACTOR.test(name) && value)?.[0];
}

/**
 * Only true, 1 or a date counts, since text such as "false" is truthy too.
 * @param {unknown} user
 * @returns {boolean}
 */
export function hasVerifiedEmail(user) {
  return Object.entries(fieldsOf(user)).some(([name, value]) =>
    VERIFIED_EMAIL.test(name) && (value === true || value === 1 || value instanceof Date));
}

/** @type {(user: unknown) => Record<string, unknown>} Sequelize and Mongoose keep a row's fields behind toJSON. */
const fieldsOf = (user) => ({ ...Object(user), ...Object(user).toJSON?.() });
