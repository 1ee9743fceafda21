/**
 * Returns a log that keeps only its first message, for a warning that every request would repeat.
 * @param {(message: string) => void} log
 * @returns {(message: string) => void}
 */
export function once(log) {
  let logged = false;
  return (message) => {
    if (!logged) log(message);
    logged = true;
  };
}
