// Prints, as JSON, what rate-limiter-flexible sends to PostgreSQL for one limiter.
const { RateLimiterPostgres } = require("rate-limiter-flexible");

const [keyPrefix, key] = process.argv.slice(2);
/** @type {{text: string, values?: unknown[]}[]} */
const queries = [];
const storeClient = {
  /** @param {{text: string, values?: unknown[]}} query */
  async query(query) {
    queries.push(query);
    return { rows: [{ points: 1, expire: null }] };
  },
};

const options = { storeClient, storeType: "pool", keyPrefix, points: 5, duration: 15 * 60 };
const limiter = new RateLimiterPostgres(options, async () => {
  await limiter.consume(key);
  console.log(JSON.stringify(queries));
});
