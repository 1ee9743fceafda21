const FIELD = /^(is|has)?_?([th]?otp|two_?factor|second_?factor|2fa|mfa)/i;

/**
 * Returns the name of a field that suggests that the user has a second factor, such as totpSecret or mfa_enabled.
 * @param {unknown} user
 * @returns {string | undefined}
 */
export function secondFactorField(user) {
  // Sequelize and Mongoose keep a row's fields behind toJSON.
  const fields = { ...Object(user), ...Object(user).toJSON?.() };
  return Object.keys(fields).find((name) => FIELD.test(name) && fields[name]);
}
