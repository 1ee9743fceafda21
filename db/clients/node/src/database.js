import pg from "pg";
import { unavailable } from "./errors.js";
import { optionsForEachHost } from "./hosts.js";

const SCHEMA_VERSION = 8;
const TIMEOUT = 5000; // In milliseconds: to connect, and for each answer.
const POOL_SIZE = 5;
const READ_ONLY = "25006";
const TOO_OLD = `the schema latch is older than version ${SCHEMA_VERSION}: run \`latch migrate\` on this database`;
const NO_ROLE = "the database user lacks the role latch_app: run `GRANT latch_app TO` that user";
/** @type {Record<string, string | undefined>} */
const FIXES = {
  "3F000": "the schema latch is missing: run `latch migrate` on this database",
  42883: TOO_OLD,
  42501: NO_ROLE,
};

/** Connections of the package's own, in autocommit. The app's transaction could roll a failure back. */
export class Database {
  /** One for each host. */
  #pools;
  /** The pool whose host last took a connection. */
  #current;
  #log;

  /**
   * @param {string | pg.PoolConfig} target
   * @param {(message: string) => void} log
   */
  constructor(target, log) {
    if (target instanceof pg.Pool || target instanceof pg.Client) {
      throw new TypeError("pglatch: database takes a URL or pg's options, since the gate needs connections of its own");
    }
    const options = typeof target === "string" ? { connectionString: target } : target;
    this.#pools = optionsForEachHost(options).map((each) => openPool(each, log));
    this.#current = /** @type {pg.Pool} */ (this.#pools[0]);
    this.#log = log;
  }

  /**
   * @template Row
   * @param {string} sql
   * @param {unknown[]} values
   * @returns {Promise<Row>}
   */
  async row(sql, values) {
    try {
      return await this.#query(sql, values);
    } catch (error) {
      this.#log(`pglatch: ${explain(error)}`);
      throw unavailable();
    }
  }

  /** @returns {Promise<void>} */
  async check() {
    try {
      const { version } = await this.#query("SELECT latch.schema_version() AS version");
      if (Number(version) < SCHEMA_VERSION) throw new Error(TOO_OLD);
      const { granted } = await this.#query(
        "SELECT has_function_privilege('latch.remember_device(text, text)', 'EXECUTE') AS granted");
      if (!granted) throw new Error(NO_ROLE);
    } catch (error) {
      throw new Error(`pglatch: ${explain(error)}`, { cause: error });
    }
  }

  /** @returns {Promise<void>} */
  async close() {
    await Promise.all(this.#pools.map((pool) => pool.end()));
  }

  /**
   * A statement that a read-only server refused wrote nothing, so it goes to another connection. Nothing else is
   * retried, because a claim that was cut off may have been counted.
   * @param {string} sql
   * @param {unknown[]} [values]
   * @returns {Promise<any>} The first row.
   */
  async #query(sql, values) {
    for (let retries = POOL_SIZE; ; retries--) {
      const connection = await this.#connect();
      try {
        const { rows } = await connection.query(sql, values);
        connection.release();
        return rows[0];
      } catch (error) {
        connection.release(true);
        if (retries === 0 || /** @type {pg.DatabaseError} */ (error).code !== READ_ONLY) throw error;
      }
    }
  }

  /** @returns {Promise<pg.PoolClient>} */
  async #connect() {
    const failures = [];
    for (const pool of new Set([this.#current, ...this.#pools])) {
      try {
        const connection = await pool.connect();
        this.#current = pool;
        return connection;
      } catch (error) {
        failures.push(error);
      }
    }
    throw new AggregateError(failures, failures.map(explain).join("; "));
  }
}

/**
 * Returns a pool that keeps no read-only connection, since every claim writes.
 * @param {pg.PoolConfig} options
 * @param {(message: string) => void} log
 * @returns {pg.Pool}
 */
function openPool(options, log) {
  const pool = new pg.Pool({
    // The time-out is kept by the client, because PgBouncer refuses statement_timeout as a start-up parameter.
    max: POOL_SIZE, connectionTimeoutMillis: TIMEOUT, query_timeout: TIMEOUT, allowExitOnIdle: true,
    ...options,
    async onConnect(connection) {
      // A connection that is lost while in use fails its query. It also emits an error, which must not end the process.
      connection.on("error", () => {});
      await options.onConnect?.(connection);
      const { rows: [{ transaction_read_only: readOnly }] } = await connection.query("SHOW transaction_read_only");
      if (readOnly === "on") throw new Error("the database is read-only, or is a standby");
    },
  });
  return pool.on("error", (error) => log(`pglatch: an idle connection was lost: ${error.message}`));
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
