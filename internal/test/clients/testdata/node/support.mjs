import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import pg from "pg";

export const right = "correct horse battery staple";
export const wrong = "a wrong guess";
export const changed = "another long passphrase";

// No test is about the cost of a hash.
export const hashOf = (password) => createHash("sha256").update(password).digest("hex");

export function connect(connectionString) {
  const pool = new pg.Pool({ connectionString, allowExitOnIdle: true });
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
  await admin("UPDATE latch.policies SET pair_limit = 1000, address_limit = 1000, enforced = true");
  await admin("SELECT latch.end_siege()");
}

export const dryRun = () => admin("UPDATE latch.policies SET enforced = false");

export async function serve(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1").unref();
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
    const headers = { "content-type": "application/json", origin: "http://127.0.0.1", cookie, ...this.headers };
    const response = await fetch(this.url + path, { method, headers, body: JSON.stringify(body) });
    for (const header of response.headers.getSetCookie()) this.cookies.set(...header.match(/^([^=]+)=([^;]*)/).slice(1));
    return { status: response.status, text: await response.text(), waits: response.headers.has("retry-after") };
  }

  get(path) {
    return this.post(path, undefined, "GET");
  }
}
