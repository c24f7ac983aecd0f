"""Which addresses a list, a search result or a page may send us to."""

from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from ..values.urls import host_of, is_within, site_url, web_url

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

_GLOBAL_UNICAST_V6 = ip_network("2000::/3")
# Tunnels that can wrap a private address, and special ranges that some Python versions call global.
_NOT_PUBLIC = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2001::/23", "2002::/16")))
_PRIVATE_SUFFIXES = (".localhost", ".local", ".internal", ".lan", ".home.arpa")


def literal_address(host: str) -> Address | None:
    """The address that a host in normal form spells, if it is not a name."""
    if ":" not in host and not host[-1:].isdigit():
        return None
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def is_public(address: Address) -> bool:
    if address.version == 6 and address not in _GLOBAL_UNICAST_V6:
        return False
    return address.is_global and not address.is_multicast and not any(address in net for net in _NOT_PUBLIC)


@lru_cache(maxsize=2048)
def may_connect(host: str, port: int, allowed: tuple[Network, ...]) -> bool:
    """`host` is a literal address. Low ports other than the web's belong to other protocols."""
    address = literal_address(host)
    if address is None:
        return False
    return any(address in network for network in allowed) or (is_public(address) and (port in (80, 443) or port > 1023))


def is_operators_own(url: str) -> bool:
    """Of a service. Told from the spelling alone, since looking the name up would leak it around the exits."""
    host = host_of(web_url(url) or "http://malformed.invalid/")
    address = literal_address(host)
    return ("." not in host or host.endswith(_PRIVATE_SUFFIXES)) if address is None else not is_public(address)


def names_this_machine(typed_url: str) -> bool:
    """Loopback or unspecified, in any spelling a browser accepts. Makes no look-up."""
    url = site_url(typed_url)
    if url is None:
        return False
    address = literal_address(host := host_of(url))
    return is_within(host, "localhost") if address is None else address.is_loopback or address.is_unspecified
