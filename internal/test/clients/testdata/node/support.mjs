import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout } from "node:timers/promises";
import pg from "pg";

export const right = "correct horse battery staple";
export const wrong = "a wrong guess";
export const changed = "another long passphrase";

// No test is about the cost of a hash.
export const hashOf = (password) => createHash("sha256").update(password).digest("hex");

export function connect(connectionString) {
  const pool = new pg.Pool({ connectionString, allowExitOnIdle: true, idleTimeoutMillis: 0 });
  return async (sql, ...values) => Object.values((await pool.query(sql, values)).rows[0] ?? {})[0];
}
export const admin = connect(process.env.ADMIN_URL);
export const owner = connect(process.env.OWNER_URL);

export const failures = (login, policy = "login") => admin("SELECT failures FROM latch.login_status($1, $2)", login, policy);
export const granted = async (policy) =>
  Number(await admin("SELECT coalesce(sum(1 + repeats), 0) FROM latch.attempts WHERE compared AND policy = $1", policy));
export const besiege = () => admin("SELECT latch.begin_siege(interval '10 minutes')");
export const lockOut = (login) => owner("SELECT latch.claim_login_attempt($1) FROM generate_series(1, 5)", login);

// Every request comes from one address.
export async function liftQuotas() {
  await admin("UPDATE latch.policies SET pair_limit = 1000, address_limit = 1000, enforced = true, confirm_strangers = false");
  await admin("SELECT latch.end_siege()");
}

// Nor may that address become familiar.
export async function confirmStrangers() {
  await liftQuotas();
  await admin("UPDATE latch.policies SET confirm_strangers = true, familiar_for = NULL WHERE name = 'login'");
}

export async function until(isDone) {
  for (let tries = 0; !isDone(); tries++) {
    if (tries === 6000) throw new Error(`gave up waiting for ${isDone}`);
    await setTimeout(10);
  }
}

export const mails = [];
export const send = (mail) => mails.push(mail);

export async function nextMail({ email }, cause) {
  const inbox = () => mails.filter(({ to }) => to === email);
  const before = inbox().length;
  await cause();
  await until(() => inbox().length > before);
  return inbox()[before];
}

// Sends the libraries' requests for Pwned Passwords to a server on loopback, which knows one password.
export async function mockBreaches(t, password) {
  const sha1 = createHash("sha1").update(password).digest("hex").toUpperCase();
  const service = { asked: 0, isDown: false };
  const url = await serve((request, response) => {
    service.asked++;
    response.writeHead(service.isDown ? 500 : 200).end(`${request.url.includes(sha1.slice(0, 5)) ? sha1.slice(5) : "0".repeat(35)}:7`);
  });
  const { fetch } = globalThis;
  t.mock.method(globalThis, "fetch", (target, options) => {
    const { hostname, pathname } = new URL(target);
    return fetch(hostname === "127.0.0.1" ? target : url + pathname, options);
  });
  return service;
}

export const dryRun = () => admin("UPDATE latch.policies SET enforced = false");

export async function serve(handler) {
  // A server that closed idle connections could close one just as a request is sent on it.
  const server = createServer({ keepAliveTimeout: 0 }, handler).listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

export class Browser {
  cookies = new Map();

  constructor(url, headers = {}) {
    this.url = url;
    this.headers = headers;
  }

  get device() {
    return this.cookies.get("__Host-device");
  }

  async post(path, body, method = "POST") {
    const cookie = [...this.cookies].map((pair) => pair.join("=")).join("; ");
    const headers = { "content-type": "application/json", origin: "http://127.0.0.1", "x-forwarded-host": "127.0.0.1", cookie, ...this.headers };
    const response = await fetch(this.url + path, { method, headers, body: JSON.stringify(body), redirect: "manual" });
    for (const header of response.headers.getSetCookie()) this.cookies.set(...header.match(/^([^=]+)=([^;]*)/).slice(1));
    const location = response.headers.get("location");
    if (response.status >= 300 && location?.startsWith("/")) {
      return Object.assign(new Browser(new URL(this.url).origin, this.headers), { cookies: this.cookies }).get(location);
    }
    return { status: response.status, text: await response.text(), waits: response.headers.has("retry-after") };
  }

  get(path) {
    return this.post(path, undefined, "GET");
  }
}
