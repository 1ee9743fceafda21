import { AsyncResource } from "node:async_hooks";
import { setImmediate, setTimeout } from "node:timers/promises";

const MAX_WAITING = 1000;
const AT_ONCE = 3;
const LONGEST_JOB = 30_000; // In milliseconds. After that, a job that hangs no longer holds up the next.

/** A bounded queue of work that no reply waits for. */
export class Outbox {
  /** @type {(() => Promise<void>)[]} */
  #waiting = [];
  #workers = 0;
  #log;

  /** @param {(message: string) => void} log */
  constructor(log) {
    this.#log = log;
  }

  /**
   * @param {() => Promise<unknown>} job
   * @returns {Promise<void>} Resolves once the job has ended, however it did.
   */
  add(job) {
    return new Promise((resolve) => {
      if (this.#waiting.length >= MAX_WAITING) {
        this.#log(`pglatch: a mail was dropped, because ${MAX_WAITING} are waiting: check that send is not stuck`);
        return resolve();
      }
      // The job keeps its own request's context, from which the app may read its tenant.
      this.#waiting.push(AsyncResource.bind(async () => {
        await job().catch((error) => this.#log(`pglatch: a mail was not sent: ${error?.message ?? error}`));
        resolve();
      }));
      if (this.#workers < AT_ONCE) void this.#work();
    });
  }

  /** @returns {Promise<void>} */
  async #work() {
    this.#workers++;
    await setImmediate();
    for (let job; (job = this.#waiting.shift());) {
      await Promise.race([job(), setTimeout(LONGEST_JOB, undefined, { ref: false })]);
    }
    this.#workers--;
  }
}
