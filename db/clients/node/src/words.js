/** @import { Words } from "../types/index.js" */

/** @type {Words} Everything that a page or a mail says. */
export const ENGLISH = {
  language: "en",
  offer: "Locked out? Get a code by mail at {url}",
  codeNeeded: "This browser is new here, so we mailed you a code.",
  enterAt: "Enter it at {url}",
  refusedTitle: "You are not signed in",
  requestTitle: "Get a code by mail",
  requestText: "A code lets this browser sign in while the account is locked, or the site is under attack.",
  codeTitle: "Enter your code",
  mailedTo: "This browser is new here, so we mailed a code to {email}. You can read it on any device.",
  maybeMailed: "If {login} has an account, a code is on its way to its email. Any unused code from the last day works too.",
  typeCode: "Enter the code that was mailed for {login}.",
  sentAgain: "We sent another, unless several were sent already. Any of them works.",
  wrongCode: "That code is wrong, used or over a day old.",
  knownTitle: "Your code was right",
  knownText: "This browser is now known. Sign in with your password.",
  loginLabel: "Email or username",
  codeLabel: "Code",
  mailMe: "Mail me a code",
  haveCode: "I have a code",
  submit: "Continue",
  sendAgain: "Send another code",
  back: "Back to sign-in",
  confirmSubject: "Your sign-in code",
  confirmMail: "Your code is {code}\n\nYour password was just entered in a new browser: {browser}, at {address}. " +
    "If that was you, enter the code there.\n\nIf it was not you, someone knows your password. They are not signed " +
    "in. Give this code to nobody, and reset your password from the sign-in page now.\n",
  requestedSubject: "Your sign-in code",
  requestedMail: "Your code is {code}\n\nEnter it on the page where you asked for it. It works once, within a day. " +
    "If you did not ask, ignore this mail, and give the code to nobody.\n",
  lockedSubject: "Sign-in to your account is paused",
  lockedMail: "Too many wrong passwords were tried for your account, so new browsers cannot sign in for now. " +
    "Those that you have used before still can.\n\nYour code is {code}\n\nTo sign in from a new browser, try once, " +
    "follow the offer of a code, and choose \"I have a code\". Give the code to nobody.\n",
  breachedSubject: "Reset your password",
  breachedMail: "A sign-in with your password was refused, because that password is in a public list of leaked " +
    "ones. Reset it from the sign-in page.\n",
};

/**
 * @param {string} text
 * @param {Record<string, string | null | undefined>} values
 * @returns {string}
 */
export function fill(text, values) {
  return text.replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
}
