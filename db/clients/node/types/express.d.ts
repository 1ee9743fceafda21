import type { Request, RequestHandler } from "express";
import type { Accounts, Awaitable, CheckOptions, CodeOptions, CodeVerdict, Latch, Settings, Verdict } from "./index.js";

export interface ExpressSettings<User> extends Omit<Settings, "policy">, Accounts<User> {
  /** The default is `login`. A function chooses one for each request. */
  policy?: string | ((request: Request) => string);
  /** The code page's path. The default is `/latch/code`, or `/latch/NAME/code` if `policy` is another name. */
  codePath?: string;
  /** Says whether the request carries a solved CAPTCHA. It is asked only under siege. */
  captcha?: (request: Request) => Awaitable<boolean>;
  /**
   * True for a user who has a second factor to give, whose browser `checkCode` or `rememberDevice` then makes known.
   * Without it, a field such as `totpSecret` or `mfa_enabled` also withholds the device, but spares no mailed code.
   */
  hasSecondFactor?: (user: User) => Awaitable<boolean>;
  /** True lets a Passport session make a browser known under an unverified email. It is safe only if no other app uses the policy. */
  trustEmails?: boolean;
  /** What the shipped refusal calls the login. By default `email` or `username`, after the form's field. */
  loginName?: string;
}

export interface Gate<User> {
  /** Lets only a right password in the parsed body through, and sets `response.locals.user`. */
  form(fields?: { login?: string; password?: string }): RequestHandler;
  /** The same for HTTP Basic. It gives no device token, and has no second step, so a second factor spares no mailed code. */
  basic(realm?: string): RequestHandler;
  /** The verify function of Passport's local strategy, which needs `passReqToCallback: true`. */
  passport: (
    request: Request, login: string, password: string,
    done: (error: unknown, user?: User | false, info?: { message: string }) => void,
  ) => void;
  /** For a handler that words its own reply, such as a change form's, which passes `signedIn`. */
  checkPassword(request: Request, login: unknown, password: unknown, options?: CheckOptions): Promise<Verdict<User>>;
  /** Calls `isRight` to compare a one-time code only if the gate allows it. A right code makes the browser known. */
  checkCode(request: Request, user: User, isRight: () => Awaitable<boolean>, options?: CodeOptions): Promise<CodeVerdict>;
  /**
   * Call it once a changed or reset password is committed. Only this browser stays known. A user with a second factor
   * gets only a pass through a siege, unless this request also passed `checkPassword` with `signedIn`.
   */
  passwordChanged(request: Request, user: User): Promise<void>;
  /** Without Passport's sessions, call it after a sign-up or a magic link, unless a second factor is still to come. */
  rememberDevice(request: Request, user: User): Promise<void>;
  /** Without Passport's sessions, call it once for a session from before Latch. */
  adoptSession(request: Request, user: User): Promise<void>;
  /** Ask before mailing a reset link, whoever has the email, and reply alike whatever it returns. */
  mayMail(request: Request, email: unknown): Promise<boolean>;
  /** Mails a code for a lock or a siege, as the code page does. Reply alike whoever has the login. */
  requestCode(request: Request, login: unknown): void;
  /** Says whether a sign-in page should show its CAPTCHA. */
  needsPass(request: Request): Promise<boolean>;
  /** For a script that has just made a user: spares their first code, for a day. A process may do so ten times. */
  waive(user: User, policy?: string): Promise<void>;
  /** The code page, which otherwise goes ahead of all middleware. Give it to `app.use` after any that `policy` or `find` needs. */
  pages(): RequestHandler;
  client: Latch;
}

/** Besides its reply, each check leaves its verdict in `response.locals.latch`. */
export function latch<User>(settings: ExpressSettings<User>): Gate<User>;
