"""The client's address, behind proxies."""

import re
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from .errors import Misconfigured

UNIX_SOCKET = "unix"
WITH_PORT = re.compile(r"\[(.*)\](?::\d+)?|([\d.]+):\d+")


class Proxies:
    """The networks whose X-Forwarded-For is believed. "unix" stands for a peer on a Unix socket."""

    def __init__(self, networks: Iterable[str] = ()) -> None:
        names = networks.split(",") if isinstance(networks, str) else networks
        named = {str(name).strip() for name in names} - {""}
        self._unix_socket = UNIX_SOCKET in named
        try:
            self._networks = [ip_network(name) for name in named - {UNIX_SOCKET}]
        except ValueError as error:
            raise Misconfigured(f"a trusted proxy must be an address or a network: {error}") from None

    def client(self, peer: str, forwarded_for: str) -> str | None:
        """Each trusted proxy vouches for the hop to its left. If that is no address, the proxy itself is counted."""
        address = _parse(peer)
        for hop in reversed(forwarded_for.split(",")):
            if not self._trusts(address) or (forwarded := _parse(hop)) is None:
                break
            address = forwarded
        return None if address is None else str(address)

    def trusts(self, peer: str) -> bool:
        return self._trusts(_parse(peer))

    def _trusts(self, address: IPv4Address | IPv6Address | None) -> bool:
        return self._unix_socket if address is None else any(address in network for network in self._networks)


def _parse(text: str) -> IPv4Address | IPv6Address | None:
    """Drop a port and an IPv6 zone, which PostgreSQL's inet refuses."""
    host = text.strip()
    if match := WITH_PORT.fullmatch(host):
        host = match[1] or match[2] or ""
    try:
        address = ip_address(host.partition("%")[0])
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address
