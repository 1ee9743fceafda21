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
 * Shows a message, or hides it if the text is empty. It keeps the room it had, so that no button moves up from under
 * the pointer between the two clicks of a double click.
 * @param {string} id
 * @param {string} text
 */
export function say(id, text) {
  const message = document.getElementById(id);
  if (!message) return;
  message.style.minHeight = `${message.getBoundingClientRect().height}px`;
  message.style.visibility = text ? "" : "hidden";
  // An empty message would lose its margins.
  if (text || message.textContent) message.replaceChildren(text || "\u00a0");
}

/** @param {unknown} error */
export function explain(error) {
  if (error instanceof Refusal) return error.message;
  if (!(error instanceof DOMException)) return "The service could not be reached. Try again.";
  if (error.name === "InvalidStateError") return "This device already has a passkey for your account.";
  if (error.name === "SecurityError") return "Passkeys do not work at this address.";
  return "The passkey prompt was closed or timed out. Try again.";
}

// WebAuthn's own JSON methods are missing from Safari before 18.4, and from the credentials that some password
// managers return. So the bytes are converted here, for every browser.

/** @param {string} text In base64url. */
function decode(text) {
  return Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (letter) => letter.charCodeAt(0));
}

/** @param {ArrayBuffer} bytes */
function encode(bytes) {
  const text = Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join("");
  return btoa(text).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** @param {{id: string}} named A user or a credential. */
function decodeID(named) {
  return { ...named, id: decode(named.id) };
}

/**
 * @param {PublicKeyCredential} credential
 * @param {object} response The fields that belong to this ceremony.
 */
function encodeCredential(credential, response) {
  const id = encode(credential.rawId);
  const clientDataJSON = encode(credential.response.clientDataJSON);
  return { id, rawId: id, type: credential.type, response: { clientDataJSON, ...response } };
}

/**
 * Turns the reply of /webauthn/register/options into the body for /webauthn/register/verify.
 * @param {{publicKey: any}} options
 */
export async function createPasskey({ publicKey: sent }) {
  const publicKey = {
    ...sent,
    challenge: decode(sent.challenge),
    user: decodeID(sent.user),
    excludeCredentials: sent.excludeCredentials?.map(decodeID),
  };
  const credential = /** @type {PublicKeyCredential} */ (await navigator.credentials.create({ publicKey }));
  const response = /** @type {AuthenticatorAttestationResponse} */ (credential.response);
  return encodeCredential(credential, {
    attestationObject: encode(response.attestationObject),
    transports: response.getTransports?.(),
  });
}

/**
 * Turns the reply of /webauthn/login/options into the body for /webauthn/login/verify.
 * @param {{publicKey: any}} options
 * @param {CredentialRequestOptions} [how] Its mediation and signal.
 */
export async function getPasskey({ publicKey: sent }, how) {
  const publicKey = { ...sent, challenge: decode(sent.challenge), allowCredentials: sent.allowCredentials?.map(decodeID) };
  const credential = /** @type {PublicKeyCredential} */ (await navigator.credentials.get({ ...how, publicKey }));
  const response = /** @type {AuthenticatorAssertionResponse} */ (credential.response);
  return encodeCredential(credential, {
    authenticatorData: encode(response.authenticatorData),
    signature: encode(response.signature),
    userHandle: response.userHandle && encode(response.userHandle),
  });
}

/** A challenge lasts five minutes. Autofill gets a new one a minute early, which leaves time to pick a passkey. */
const renewAfter = 4 * 60 * 1000;

/** @param {HTMLElement} button */
function offerPasskey(button) {
  const { pendingToken, return: destination = "/" } = button.dataset;
  let ceremony = new AbortController();
  let renewAt = Infinity;
  // Bounded, since an extension that picks by itself would use up this address's challenges.
  let offersAfterRefusal = 3;

  /** @param {CredentialMediationRequirement} mediation */
  async function signIn(mediation) {
    // A browser runs one ceremony at a time.
    ceremony.abort();
    const { signal } = (ceremony = new AbortController());
    const clicked = mediation !== "conditional";
    let picked = false;
    renewAt = clicked ? Infinity : Date.now() + renewAfter;
    try {
      const options = await call("/webauthn/login/options", pendingToken ? { pendingToken } : undefined);
      const assertion = await getPasskey(options, { mediation, signal });
      picked = true;
      renewAt = Infinity;
      await call("/webauthn/login/verify", { ...assertion, pendingToken });
      location.assign(destination);
    } catch (error) {
      // Nobody asked for autofill, so it fails silently until a passkey is picked.
      if (signal.aborted || !(clicked || picked)) return;
      say("problem", explain(error));
      if (clicked || offersAfterRefusal-- > 0) await autofill();
    }
  }

  async function autofill() {
    const before = ceremony;
    const available = !pendingToken && (await PublicKeyCredential.isConditionalMediationAvailable?.());
    if (available && ceremony === before) await signIn("conditional");
  }

  // This goes by the clock, because timers stand still while a computer sleeps. A hidden tab asks for nothing.
  setInterval(() => {
    if (!document.hidden && Date.now() >= renewAt) void signIn("conditional");
  }, 1000);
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

if (window.PublicKeyCredential) {
  for (const element of all("[data-with-passkeys]")) element.hidden = false;
  for (const element of all("[data-without-passkeys]")) element.hidden = true;
  all("#use-passkey").forEach(offerPasskey);
}
