import pg from "pg";
import { unavailable } from "./errors.js";

const SCHEMA_VERSION = 6;
const TIMEOUT = 5000; // In milliseconds: to connect, and for each answer.
const TOO_OLD = `the schema latch is older than version ${SCHEMA_VERSION}: run \`latch migrate\` on this database`;
const NO_ROLE = "the database user lacks the role latch_app: run `GRANT latch_app TO` that user";
/** @type {Record<string, string | undefined>} */
const FIXES = {
  "3F000": "the schema latch is missing: run `latch migrate` on this database",
  42883: TOO_OLD,
  42501: NO_ROLE,
};

/** A pool of the package's own, in autocommit. The app's transaction could roll a failure back. */
export class Database {
  #pool;
  #log;

  /**
   * @param {string | pg.PoolConfig} target
   * @param {(message: string) => void} log
   */
  constructor(target, log) {
    if (target instanceof pg.Pool || target instanceof pg.Client) {
      throw new TypeError("pglatch: database takes a URL or pg's options, since the gate needs connections of its own");
    }
    // The time-out is kept by the client, because PgBouncer refuses statement_timeout as a start-up parameter.
    this.#pool = new pg.Pool({
      max: 5, connectionTimeoutMillis: TIMEOUT, query_timeout: TIMEOUT, allowExitOnIdle: true,
      ...(typeof target === "string" ? { connectionString: target } : target),
    });
    this.#log = log;
    this.#pool.on("error", (error) => log(`pglatch: an idle connection was lost: ${error.message}`));
  }

  /**
   * Nothing is retried, because a claim that was cut off may have been counted.
   * @template Row
   * @param {string} sql
   * @param {unknown[]} values
   * @returns {Promise<Row>}
   */
  async row(sql, values) {
    try {
      return (await this.#pool.query(sql, values)).rows[0];
    } catch (error) {
      this.#log(`pglatch: ${explain(error)}`);
      throw unavailable();
    }
  }

  /** @returns {Promise<void>} */
  async check() {
    try {
      const { rows: [{ version }] } = await this.#pool.query("SELECT latch.schema_version() AS version");
      if (Number(version) < SCHEMA_VERSION) throw new Error(TOO_OLD);
      const { rows: [{ granted }] } = await this.#pool.query(
        "SELECT has_function_privilege('latch.offer_device(text, text)', 'EXECUTE') AS granted");
      if (!granted) throw new Error(NO_ROLE);
    } catch (error) {
      throw new Error(`pglatch: ${explain(error)}`, { cause: error });
    }
  }

  /** @returns {Promise<void>} */
  close() {
    return this.#pool.end();
  }
}

/**
 * A failure to reach any of a host's addresses has a code and no message.
 * @param {unknown} error
 * @returns {string}
 */
function explain(error) {
  const { code = "", message } = /** @type {Error & {code?: string}} */ (error);
  return FIXES[code] ?? (message || code);
}
