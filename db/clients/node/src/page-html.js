/** @import { Layout, Words } from "../types/index.js" */
import { randomUUID } from "node:crypto";

/**
 * @typedef {object} View
 * @property {"refused" | "request" | "code" | "known"} step
 * @property {string} action The code page's path.
 * @property {string | null} back The app's sign-in page, if it is known.
 * @property {string} [text]
 * @property {string} [alert]
 * @property {string} [login]
 * @property {boolean} [offersCode]
 */

const STYLE = `body{font:1rem/1.5 system-ui,sans-serif;max-width:24rem;margin:10vh auto;padding:0 1rem;overflow-wrap:anywhere}
:root{color-scheme:light dark}h1{font-size:1.5rem}label{display:block;font-weight:600}
input,button{box-sizing:border-box;width:100%;margin:.25rem 0 .5rem;padding:.6rem;font:inherit}
button:first-of-type{background:#1d4ed8;color:#fff;border:0;border-radius:.25rem}
[role=alert]{border-left:.25rem solid #dc2626;padding-left:.75rem}`;

/** @type {(text: string) => string} */
const escape = (text) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

/** @type {(action: string, back: string | null) => string} Slashes are kept, since a person may have to type it. */
export const linkTo = (action, back) =>
  back ? `${action}?back=${encodeURIComponent(back).replaceAll("%2F", "/").replaceAll("'", "%27")}` : action;

/** @type {Layout} */
const plainLayout = ({ language, title, body }) => `<!doctype html><html lang="${language}"><meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1"><title>${title}</title><style>${STYLE}</style>
<main>${body}</main></html>`;

/**
 * @param {View} view
 * @param {Words} words
 * @param {Layout} layout
 * @returns {string}
 */
export function render({ step, action, back, text, alert, login = "", offersCode }, words, layout = plainLayout) {
  const url = escape(linkTo(action, back));
  const title = escape(words[`${step}Title`]);
  const controls = {
    known: "",
    refused: offersCode ? `<p><a href="${url}">${escape(words.mailMe)}</a></p>` : "",
    request: `<form method="post" action="${url}"><label for="login">${escape(words.loginLabel)}</label>
<input id="login" name="login" value="${escape(login)}" autocomplete="username" autocapitalize="none" required autofocus>
<button>${escape(words.mailMe)}</button><button name="step" value="have">${escape(words.haveCode)}</button></form>`,
    code: `<form method="post" action="${url}"><input type="hidden" name="login" value="${escape(login)}">
<input type="hidden" name="form" value="${randomUUID()}"><label for="code">${escape(words.codeLabel)}</label>
<input id="code" name="code" autocomplete="one-time-code" autocapitalize="characters" spellcheck="false" required autofocus>
<button>${escape(words.submit)}</button>
<button name="step" value="again" formnovalidate>${escape(words.sendAgain)}</button></form>`,
  };
  const body = [
    `<h1>${title}</h1>`, text && `<p>${escape(text)}</p>`, alert && `<p role="alert">${escape(alert)}</p>`,
    controls[step], `<p><a href="${escape(back ?? "/")}">${escape(words.back)}</a></p>`,
  ];
  return layout({ language: escape(words.language), title, body: body.filter(Boolean).join("\n") });
}
