import { unavailable } from "./errors.js";

// Overload is refused before the claim, so that it costs nobody an attempt.
const MAX_WAITING = 200;

/** @type {Map<string, {last: Promise<unknown>, waiting: number}>} */
const lines = new Map();

/**
 * Runs the work after all earlier work of that name in this process. An attempt counts as a failure until it is
 * cleared, so right passwords that were claimed together would lock each other out.
 * @template T
 * @param {string} name
 * @param {() => Promise<T>} work
 * @returns {Promise<T>}
 */
export async function takeTurn(name, work) {
  const line = lines.get(name) ?? { last: Promise.resolve(), waiting: 0 };
  if (line.waiting >= MAX_WAITING) throw unavailable();
  lines.set(name, line);
  line.waiting++;
  const turn = line.last.then(work, work);
  line.last = turn;
  try {
    return await turn;
  } finally {
    if (--line.waiting === 0) lines.delete(name);
  }
}
