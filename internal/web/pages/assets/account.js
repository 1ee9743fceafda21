// @ts-check
// What the signed-in pages cannot do with a form alone.

import { Refusal, all, call, createPasskey, explain, say } from "./passkeys.js";

/** The server's pages deal with these refusals, as they do for any other change. */
const forTheServer = ["SECOND_FACTOR_REQUIRED", "UNAUTHENTICATED", "INVALID_TOKEN"];

/**
 * @param {HTMLFormElement} form
 * @returns {Promise<boolean>} Whether the browser is leaving the page.
 */
async function addPasskey(form) {
  const typed = new FormData(form);
  const held = typed.get("carry-on");
  // A change that has waited for a second step has no password field.
  const password = /** @type {HTMLInputElement | null} */ (form.elements.namedItem("password"));
  say("problem", "");
  say("password-problem", "");
  password?.removeAttribute("aria-invalid");
  try {
    // If another account has signed in since the page was drawn, the server refuses the form and says why.
    if ((await call("/me")).id === typed.get("account")) {
      const options = held
        ? await call(`/account/passkeys/add/options?carry-on=${held}`, {})
        : await call("/webauthn/register/options", { password: typed.get("password") });
      await call("/webauthn/register/verify", { ...(await createPasskey(options)), name: typed.get("name") });
      location.assign("/account?notice=passkey-added");
      return true;
    }
  } catch (error) {
    const code = error instanceof Refusal ? error.problem.code : "";
    if (password && code === "INVALID_CREDENTIALS") {
      say("password-problem", explain(error));
      password.ariaInvalid = "true";
      password.select();
      return false;
    }
    if (!forTheServer.includes(code)) {
      say("problem", explain(error));
      return false;
    }
  }
  form.submit();
  return true;
}

const form = document.forms.namedItem("add-passkey");
let busy = false;
form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (busy) return;
  busy = true;
  busy = await addPasskey(form);
});

/** @param {string} id */
const textOf = (id) => document.getElementById(id)?.textContent ?? "";

for (const button of all("[data-copies]")) {
  // Only a secure context has a clipboard.
  button.hidden = !isSecureContext;
  button.addEventListener("click", () =>
    navigator.clipboard.writeText(textOf(button.dataset.copies ?? "")).then(
      () => say("copied", "Copied."),
      () => say("copied", "The browser did not allow copying."),
    ),
  );
}

// A browser's list of downloads keeps each address, and the one that works without a script spells out the codes.
for (const link of all("#download-codes")) {
  link.setAttribute("href", URL.createObjectURL(new Blob([textOf("recovery-text")], { type: "text/plain;charset=utf-8" })));
}
