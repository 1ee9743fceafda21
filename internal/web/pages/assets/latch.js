// @ts-check
// The script of every page. It shows a typed password, and loads the rest.

import { all } from "./passkeys.js";
import "./account.js";
import "./forms.js";

for (const button of all(".reveal")) {
  const input = /** @type {HTMLInputElement} */ (button.previousElementSibling);
  /** @param {boolean} shown */
  const show = (shown) => {
    input.type = shown ? "text" : "password";
    button.textContent = shown ? "Hide" : "Show";
  };
  button.hidden = false;
  button.addEventListener("click", () => show(input.type === "password"));
  // Browsers keep what was sent from a text field.
  input.form?.addEventListener("submit", () => show(false));
}
