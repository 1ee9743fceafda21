// @ts-check
// Passkey ceremonies, through the JSON routes, and signing in with one.

/** @typedef {{code: string, detail: string, pendingToken?: string}} Problem */

export class Refusal extends Error {
  /**
   * @param {Problem} problem
   * @param {number} seconds How long to wait, or 0.
   */
  constructor(problem, seconds) {
    const words = new Intl.RelativeTimeFormat("en");
    const wait = seconds < 60 ? words.format(seconds, "second") : words.format(Math.ceil(seconds / 60), "minute");
    super(seconds ? problem.detail.replace("again later", `again ${wait}`) : problem.detail);
    this.problem = problem;
  }
}

/**
 * @param {string} path
 * @param {object} [body] Makes it a POST.
 * @returns {Promise<any>}
 */
export async function call(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, body && post);
  const answer = await response.json();
  if (!response.ok) throw new Refusal(answer, Number(response.headers.get("Retry-After")));
  return answer;
}

/**
 * @param {string} id
 * @param {string} text
 */
export function say(id, text) {
  document.getElementById(id)?.replaceChildren(text);
}

/** @param {unknown} error */
export function explain(error) {
  if (error instanceof Refusal) return error.message;
  if (!(error instanceof DOMException)) return "The service could not be reached. Try again.";
  if (error.name === "InvalidStateError") return "This device already has a passkey for your account.";
  if (error.name === "SecurityError") return "Passkeys do not work at this address.";
  return "The passkey prompt was closed or timed out. Try again.";
}

/** @param {HTMLElement} button */
function offerPasskey(button) {
  const { pendingToken, return: destination = "/" } = button.dataset;
  let ceremony = new AbortController();

  /** @param {CredentialMediationRequirement} mediation */
  async function signIn(mediation) {
    // A browser runs one ceremony at a time.
    ceremony.abort();
    const { signal } = (ceremony = new AbortController());
    // Nobody asked for autofill, so it fails silently until a passkey is picked.
    let asked = mediation !== "conditional";
    try {
      const options = await call("/webauthn/login/options", pendingToken ? { pendingToken } : undefined);
      const publicKey = PublicKeyCredential.parseRequestOptionsFromJSON(options.publicKey);
      const credential = /** @type {PublicKeyCredential} */ (await navigator.credentials.get({ publicKey, mediation, signal }));
      asked = true;
      await call("/webauthn/login/verify", { ...credential.toJSON(), pendingToken });
      location.assign(destination);
    } catch (error) {
      if (signal.aborted) return;
      if (asked) say("problem", explain(error));
      if (mediation !== "conditional") await autofill();
    }
  }

  async function autofill() {
    const before = ceremony;
    const available = !pendingToken && (await PublicKeyCredential.isConditionalMediationAvailable());
    if (available && ceremony === before) await signIn("conditional");
  }

  button.addEventListener("click", () => {
    say("problem", "");
    void signIn("optional");
  });
  void autofill();
}

/** @param {string} selector */
export function all(selector) {
  return /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(selector));
}

if (typeof window.PublicKeyCredential?.parseRequestOptionsFromJSON === "function") {
  for (const element of all("[data-with-passkeys]")) element.hidden = false;
  for (const element of all("[data-without-passkeys]")) element.hidden = true;
  all("#use-passkey").forEach(offerPasskey);
}
