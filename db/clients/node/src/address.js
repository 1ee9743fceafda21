import { BlockList, isIP } from "node:net";
import { unavailable } from "./errors.js";

const UNIX = "unix";
const FORWARDING_HEADERS = ["x-forwarded-for", "forwarded", "x-real-ip"];

/** The proxies whose X-Forwarded-For is believed. */
export class Proxies {
  #networks = new BlockList();
  #unix = false;
  #warn;

  /**
   * @param {readonly string[]} entries
   * @param {(message: string) => void} warn Told of each forwarding header that is ignored.
   */
  constructor(entries, warn) {
    this.#warn = warn;
    for (const entry of entries) {
      if (entry === UNIX) this.#unix = true;
      else this.#add(entry);
    }
  }

  /**
   * Each trusted proxy vouches for the hop to its left. If that is no address, the proxy itself is counted.
   * @param {import("../types/index.js").Origin} origin
   * @returns {{address: string | null, trusted: boolean}} It is not trusted if it may be a proxy's.
   */
  clientAddress({ peer, peerIsClient, header = () => null }) {
    let address = parse(peer ?? "");
    let believed = false;
    for (const hop of (header("x-forwarded-for") ?? "").split(",").reverse()) {
      const trusted = address ? this.#networks.check(address, familyOf(address)) : peer === UNIX && this.#unix;
      const forwarded = trusted && parse(hop);
      if (!forwarded) break;
      address = forwarded;
      believed = true;
    }
    const ignored = peer && !peerIsClient && !believed && FORWARDING_HEADERS.find((name) => header(name));
    if (ignored) {
      this.#warn(`pglatch: the ${ignored} header from ${address ?? UNIX} is not believed. If that is your proxy, ` +
        "quotas cannot tell its clients apart: list it in trustedProxies, and have it set X-Forwarded-For");
    }
    return { address, trusted: address !== null && !ignored && !this.#networks.check(address, familyOf(address)) };
  }

  /** @param {string} entry */
  #add(entry) {
    const [, address = "", prefix] = /^([^/]+)(?:\/(\d+))?$/.exec(entry.trim()) ?? [];
    const bits = isIP(address) === 4 ? 32 : 128;
    if (!isIP(address) || Number(prefix) > bits) {
      throw new TypeError(`pglatch: trustedProxies holds ${JSON.stringify(entry)}, which is no address or network`);
    }
    this.#networks.addSubnet(address, Number(prefix ?? bits), familyOf(address));
  }
}

/**
 * A socket also loses its address when the client hangs up, which must not be a way around the quotas.
 * @param {import("node:net").Socket} socket
 * @returns {string}
 */
export function peerOf(socket) {
  if (socket.remoteAddress) return socket.remoteAddress;
  if (socket.destroyed || socket.localAddress) throw unavailable();
  return UNIX;
}

/**
 * Drops a port and an IPv6 zone, which PostgreSQL's inet refuses.
 * @param {string} text
 * @returns {string | null}
 */
function parse(text) {
  const [host = ""] = text.trim().replace(/^\[(.+)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2").split("%");
  return isIP(host) ? host.replace(/^::ffff:(?=\d+\.)/i, "") : null;
}

/**
 * @param {string} address
 * @returns {"ipv4" | "ipv6"}
 */
function familyOf(address) {
  return isIP(address) === 4 ? "ipv4" : "ipv6";
}
