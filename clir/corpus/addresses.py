"""Which URLs a crawl may hold, and which network addresses it may connect to."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import unquote_plus, urljoin

from urllib3.util import Url, parse_url

PRIVATE = "private address"
LONGEST_URL = 2048
PORTS = {"http": 80, "https": 443}

_TRACKING = ("utm_", "fbclid=", "gclid=", "phpsessid=", "jsessionid=")
_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Not every release of Python counts these as private.
_SPECIAL = ip_network("192.0.0.0/24"), ip_network("2002::/16"), ip_network("2001::/23")


class Refused(Exception):
    """A page that the crawl will not take. The message is the reason, as the summary counts it."""


def canonical(link: str, base: str = "") -> str | None:
    """The normalised absolute URL; None if it is not a plain HTTP or HTTPS address."""
    try:
        url = parse_url(urljoin(base, link.strip()))
    except ValueError:
        return None
    if url.scheme not in PORTS or not url.host or url.auth or url.port == 0:
        return None
    fields = (url.query or "").split("&")
    query = "&".join(f for f in fields if not unquote_plus(f).lower().startswith(_TRACKING))
    port = None if url.port == PORTS[url.scheme] else url.port
    text = Url(url.scheme, None, url.host, port, url.path or "/", query or None).url
    return text if len(text) <= LONGEST_URL else None


def host_and_port(url: str) -> tuple[str, int]:
    parts = parse_url(url)
    return str(parts.host).strip("[]"), parts.port or PORTS[str(parts.scheme)]


def is_public(address: str) -> bool:
    ip: IPv4Address | IPv6Address = ip_address(address)
    if isinstance(ip, IPv6Address) and (ip.ipv4_mapped or ip in _NAT64):
        ip = IPv4Address(ip.packed[-4:])
    if ip.is_multicast or any(ip in network for network in _SPECIAL):
        return False
    return ip.is_global and (ip.version == 4 or ip in _UNICAST)


class Guard:
    """Allows public addresses, and the private ones of the seeds on the seeds' ports."""

    def __init__(self, seeds: Iterable[str]) -> None:
        self._seeded: set[tuple[str, int]] = set()
        for host, port in dict.fromkeys(map(host_and_port, seeds)):
            with suppress(OSError, UnicodeError):  # its fetch will fail, and say why
                addresses = _resolve(host, port)
                ports = PORTS.values() if port in PORTS.values() else [port]
                # Only a wholly private seed counts. Otherwise a public site could gain access to a
                # private address by adding it to its DNS records.
                if not any(map(is_public, addresses)):
                    self._seeded |= {(address, port) for address in addresses for port in ports}

    def addresses(self, host: str, port: int) -> list[str]:
        """The allowed addresses. Connect to these, since a second DNS look-up could differ."""
        allowed = [a for a in _resolve(host, port) if is_public(a) or (a, port) in self._seeded]
        if not allowed:
            raise Refused(PRIVATE)
        return allowed


def _resolve(host: str, port: int) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
