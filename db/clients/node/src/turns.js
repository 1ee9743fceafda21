import { unavailable } from "./errors.js";

// Overload is refused before the claim, so that it costs nobody an attempt.
const MAX_WAITING = 200;
const LONGEST_WAIT = 10_000; // In milliseconds.

/** @type {Map<string, Set<() => void>>} For each name that is in use, what wakes each waiting request. */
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
  const line = lines.get(name) ?? new Set();
  if (lines.has(name)) await waitIn(line);
  else lines.set(name, line);
  try {
    return await work();
  } finally {
    const [wakeNext] = line;
    if (wakeNext) wakeNext();
    else lines.delete(name);
  }
}

/**
 * @param {Set<() => void>} line
 * @returns {Promise<void>}
 */
function waitIn(line) {
  if (line.size + 1 >= MAX_WAITING) throw unavailable();
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      line.delete(wake);
      reject(unavailable());
    }, LONGEST_WAIT);
    function wake() {
      line.delete(wake);
      clearTimeout(timer);
      resolve();
    }
    line.add(wake);
  });
}
