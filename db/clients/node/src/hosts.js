/** @import { PoolConfig } from "pg" */

const URL_PARTS = /^(postgres(?:ql)?:\/\/(?:[^/?]*@)?)([^/?]*)([^?]*)\??(.*)$/;

/**
 * Returns pg's options for each host that the target lists, as in postgres://user@a,b:5433/db. pg reads only one.
 * @param {PoolConfig} target
 * @returns {PoolConfig[]}
 */
export function optionsForEachHost(target) {
  const [, start, authority = "", path, query = ""] = URL_PARTS.exec(target.connectionString ?? "") ?? [];
  if (!start) {
    const hosts = pairUp(target.host ?? process.env.PGHOST ?? "", String(target.port ?? process.env.PGPORT ?? ""));
    return hosts.length === 1 ? [target] : hosts.map(({ host, port }) => ({ ...target, host, port: Number(port) }));
  }
  const parameters = new URLSearchParams(query);
  const listed = authority.split(",").map((each) => /^\[?(.*?)\]?(?::(\d+))?$/.exec(each) ?? []);
  const hosts = pairUp(
    parameters.get("host") ?? listed.map(([, host = ""]) => decodeURIComponent(host)).join(),
    parameters.get("port") ?? listed.map(([, , port]) => port).join(),
  );
  if (hosts.length === 1) return [target];
  return hosts.map(({ host, port }) => {
    // pg prefers these parameters to the URL's own host and port.
    parameters.set("host", host);
    parameters.set("port", port);
    return { ...target, connectionString: `${start}unused${path}?${parameters}` };
  });
}

/**
 * A single port serves every host.
 * @param {string} hostList
 * @param {string} portList
 * @returns {{host: string, port: string}[]}
 */
function pairUp(hostList, portList) {
  const [hosts, ports] = [hostList.split(","), portList.split(",")];
  if (ports.length !== 1 && ports.length !== hosts.length) {
    throw new TypeError(`pglatch: database lists ${hosts.length} hosts and ${ports.length} ports`);
  }
  return hosts.map((host, i) => ({ host, port: (ports[i] ?? ports[0]) || process.env.PGPORT || "5432" }));
}
