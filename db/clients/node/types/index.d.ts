import type { PoolConfig } from "pg";

export type Awaitable<T> = T | Promise<T>;

export interface Settings {
  /** A URL or pg's options, for a pool of the package's own. The default is the PG* variables. */
  database?: string | PoolConfig;
  /** The default is `login`. Give each user base its own. */
  policy?: string;
  /** The addresses and networks whose X-Forwarded-For is believed. `unix` stands for a peer on a Unix socket. */
  trustedProxies?: readonly string[];
  /** False compares passwords without the gate, and never connects. It is for the app's own tests. */
  enabled?: boolean;
  /** Told why the gate cannot be used, at start and at each failure. The default is `console.error`. */
  log?: (message: string) => void;
  /** Sends a mail. No reply waits for it. Without it, a sign-in that needs a code is refused with 503. */
  send?: (mail: Mail) => unknown;
  /** Says whether a password is in a breach. It is asked at every sign-in, and if it throws the answer is 503. */
  breached?: (password: string) => Awaitable<boolean | number>;
  /** Replaces texts of the pages and mails. A function gets a page's Accept-Language, and "" for mails. */
  words?: Partial<Words> | ((acceptLanguage: string) => Partial<Words> | undefined);
  /** Puts the code page into the app's own HTML. */
  layout?: Layout;
}

/** `to`, `subject` and `text` are ready to send. The rest is for an app that words the mail itself. */
export interface Mail {
  to: string;
  subject: string;
  text: string;
  kind: "confirm" | "requested" | "locked" | "breached";
  user: unknown;
  code: string | null;
  browser: string;
  address: string | null;
}

/** Each part is HTML, already escaped. */
export type Layout = (page: { language: string; title: string; body: string }) => string;

/** src/words.js has the English texts, with the {names} that each may use. */
export type Words = Record<
  | "language" | "offer" | "codeNeeded" | "enterAt" | `${"refused" | "request" | "code" | "known"}Title`
  | "requestText" | "mailedTo" | "maybeMailed" | "typeCode" | "sentAgain" | "wrongCode" | "knownText"
  | "loginLabel" | "codeLabel" | "mailMe" | "haveCode" | "submit" | "sendAgain" | "back"
  | `${Mail["kind"]}${"Subject" | "Mail"}`,
  string
>;

/** The app's users. */
export interface Accounts<User> {
  /** Finds the user of a typed login. It runs again after the claim, so it must not cache. */
  find(login: string): Awaitable<User | null | undefined>;
  /**
   * The stored login under which the user is counted. Apps that all return the email share one budget, so for an
   * email that nobody has verified, return something that no other app could, such as `shop:${user.id}`.
   */
  key(user: User): string;
  /** A user without a hash cannot sign in. */
  storedHash(user: User): string | null | undefined;
  verify(hash: string, password: string): Awaitable<boolean>;
  /** The hash of a random secret, as costly as a real one. */
  dummyHash: string;
  /** Signs a sign-in that waits for its code, so every process needs the same. The default is `dummyHash`. */
  secret?: string;
  /** Where codes go. A user who has none is never asked for one. The default is `user.email`, or a key that is an email. */
  email?(user: User): string | null | undefined;
  /** True for a user who has a second factor to give, and so is never asked for a mailed code. */
  hasSecondFactor?(user: User): Awaitable<boolean>;
  /** Mails a reset link to a user whose password is breached. Without it, `send` gets a mail that says to reset. */
  sendReset?(user: User): unknown;
}

/** What the gate needs of one request. A job or a script may leave everything out. */
export interface Origin {
  /** The socket's remote address, or `unix`. Without one, no address quota applies. */
  peer?: string | null;
  /** True if `peer` is the client's address as the host states it, so an ignored forwarding header needs no warning. */
  peerIsClient?: boolean;
  /** Reads a request header by its lower-case name. */
  header?: (name: string) => string | null | undefined;
  /** Adds a Set-Cookie header to the reply. Without it, no device is remembered. */
  setCookie?: (header: string) => void;
  /** Says whether the request carries a solved CAPTCHA. It is asked only under siege. */
  solvedCaptcha?: () => Awaitable<boolean>;
  /** This request's policy, in place of the client's. */
  policy?: string;
  /** Given each mail's work, for a host that stops a process once it has replied. */
  inBackground?: (work: Promise<void>) => void;
}

/** One request, as `Latch.visit` read it. */
export interface Visit {
  readonly address: string | null;
}

export interface CheckOptions {
  /** True if the login comes from a session and not from the form. No siege then refuses it. */
  signedIn?: boolean;
  /** False if the password is to earn no device cookie. */
  remember?: boolean;
  /** A mailed code, which is redeemed first. The header Latch-Code takes its place. */
  code?: unknown;
  /** What the shipped refusal calls the login, such as `username`. The default is `email`. */
  loginName?: string;
}

export interface CodeOptions {
  /** True for a backup code, which is counted under `recovery` and not `totp`. */
  recovery?: boolean;
}

/** With `retryAfter`, in seconds, answer 429; otherwise 401. */
export type CodeVerdict = { ok: true } | { ok: false; message: string; retryAfter: number | null };

export interface Refusal {
  ok: false;
  /** The text to show. */
  message: string;
  /** With this wait, in seconds, answer 429; otherwise 401. */
  retryAfter: number | null;
  /** The policy is under siege: show the CAPTCHA. */
  needsPass: boolean;
  /** The password was right and a code was mailed: answer 403, and ask for both. */
  needsCode: boolean;
}

export type Verdict<User> = { ok: true; user: User; knownDevice: boolean } | Refusal;

/** Nobody may be signed in. The status is 400 for bad input, 429 for a wait, and 503 if the gate cannot be used. */
export class LatchError extends Error {
  constructor(status: 400 | 429 | 503, message: string, wait?: { retryAfter: number; needsPass: boolean });
  readonly status: 400 | 429 | 503;
  readonly headers: Record<string, string>;
  /** The policy is under siege: show the CAPTCHA. */
  readonly needsPass: boolean;
}

export class Latch {
  /** Logs the fix if the database is not ready. Await `ready` to stop instead. */
  constructor(settings?: Settings);
  /** Rejects, with the fix, if the schema is missing or too old, or the role lacks latch_app. */
  ready(): Promise<void>;
  visit(origin?: Origin): Visit;
  /** Claims, compares the stored hash or the dummy, finishes, and then remembers the device or mails a code. */
  checkPassword<User>(
    visit: Visit, accounts: Accounts<User>, login: unknown, password: unknown, options?: CheckOptions,
  ): Promise<Verdict<User>>;
  /** Claims, calls `isRight` to compare a one-time code only if the claim was granted, and clears. */
  checkCode(visit: Visit, key: string, isRight: () => Awaitable<boolean>, options?: CodeOptions): Promise<CodeVerdict>;
  /** Lets the browser's next attempt through a siege, without making it known. */
  givePass(visit: Visit, key: string): Promise<void>;
  /** Call it after a second factor, or when a mailed link is opened. */
  rememberDevice(visit: Visit, key: string): Promise<void>;
  /** Call it once for a session from before Latch. It does nothing after the policy's devices were revoked. */
  adoptSession(visit: Visit, key: string): Promise<void>;
  /** Call it once the new hash is committed. Only the visit's browser stays known; omit it for an admin's change. */
  passwordChanged(key: string, visit?: Visit, policy?: string): Promise<void>;
  /** Mails a code for a lock or a siege, after it returns, and alike for any login. */
  requestCode<User>(visit: Visit, accounts: Accounts<User>, login: unknown): void;
  /** Says whether a sign-in page should show its CAPTCHA. It counts nothing. */
  needsPass(visit: Visit): Promise<boolean>;
  /** Spares a user whom a script has just made their first code, for a day. A process may do so ten times. */
  waive(key: string, policy?: string): Promise<void>;
  /** Counts a request for mail under the `mail` policy. Reply alike whatever it returns, and whoever has the email. */
  mayMail(visit: Visit, email: unknown): Promise<boolean>;
  close(): Promise<void>;
}
