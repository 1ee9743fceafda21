// @ts-check
// What the signed-in pages cannot do with a form alone.

import { Refusal, all, call, createPasskey, explain, say } from "./passkeys.js";

/** @param {HTMLFormElement} form */
async function addPasskey(form) {
  const typed = new FormData(form);
  const password = /** @type {HTMLInputElement} */ (form.elements.namedItem("password"));
  say("problem", "");
  say("password-problem", "");
  password.ariaInvalid = null;
  try {
    const options = await call("/webauthn/register/options", { password: typed.get("password") });
    await call("/webauthn/register/verify", { ...(await createPasskey(options)), name: typed.get("name") });
    location.assign("/account?notice=passkey-added");
  } catch (error) {
    const problem = error instanceof Refusal ? error.problem : undefined;
    if (problem?.pendingToken) {
      const step = /** @type {HTMLFormElement} */ (document.getElementById("second-step"));
      step.pendingToken.value = problem.pendingToken;
      step.submit();
    } else if (problem?.code === "UNAUTHENTICATED") {
      location.reload();
    } else if (problem?.code === "INVALID_CREDENTIALS") {
      say("password-problem", explain(error));
      password.ariaInvalid = "true";
      password.select();
    } else {
      say("problem", explain(error));
    }
  }
}

const form = document.forms.namedItem("add-passkey");
let busy = false;
form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (busy) return;
  busy = true;
  await addPasskey(form);
  busy = false;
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
