// @ts-check
// Passes an email that has been typed, but not sent, on to the pages that the sign-in page links to.

import { all } from "./passkeys.js";

const email = /** @type {HTMLInputElement | null} */ (document.getElementById("email"));

email?.addEventListener("change", () => {
  // Anything but an email stays out of addresses, which are logged: it may be a password in the wrong field.
  if (!/^[^\s@]+@[^\s@]+\.[^\s@]+$/.test(email.value.trim())) return;
  for (const link of all('a[href^="/sign-"], a[href^="/forgot-password"]')) {
    const address = new URL(link.getAttribute("href") ?? "", location.href);
    address.searchParams.set("email", email.value.trim());
    link.setAttribute("href", address.pathname + address.search);
  }
});
