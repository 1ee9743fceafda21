export { LatchError } from "./errors.js";
export { Latch } from "./latch.js";
