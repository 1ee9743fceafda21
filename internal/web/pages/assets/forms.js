// @ts-check
// What every page needs, the console's too: one submission for a double click, and no stale page after Back.

/** After this many milliseconds a form can be sent again, since nothing tells a page that its loading was stopped. */
const patience = 5000;
let sentAt = -Infinity;

// The server makes a second submission harmless, but only if it reaches the server that had the first.
addEventListener("submit", (event) => {
  // A field named "method" would hide the form's property of that name.
  const method = /** @type {HTMLFormElement} */ (event.target).getAttribute("method");
  if (event.defaultPrevented || method !== "post") return;
  if (event.timeStamp - sentAt < patience) event.preventDefault();
  else sentAt = event.timeStamp;
});

/** @type {Element | null} */
let firstClicked = null;

// A fast answer can put another link or button under the pointer before the second click of a double click.
addEventListener(
  "click",
  (event) => {
    const control = /** @type {Element} */ (event.target).closest("a, button");
    if (event.detail < 2) firstClicked = control;
    else if (control && control !== firstClicked) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  { capture: true },
);

// A browser may keep a page for Back in spite of no-store. By then its person may have signed out, or in.
addEventListener("pagehide", (event) => {
  if (event.persisted) document.body.replaceChildren();
});
addEventListener("pageshow", (event) => {
  if (event.persisted) location.reload();
});
