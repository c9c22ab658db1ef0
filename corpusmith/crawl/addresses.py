"""Tell public addresses from the rest."""

import asyncio
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Any

_CARRY_IPV4 = (ip_network("64:ff9b::/96"), ip_network("::/96"))


def is_public(address: str) -> bool:
    ip = ip_address(address.partition("%")[0])
    if isinstance(ip, IPv6Address):
        carried = (
            ip_address(int(ip) & 0xFFFFFFFF) if any(ip in net for net in _CARRY_IPV4) else None
        )
        ip = ip.ipv4_mapped or ip.sixtofour or carried or ip
    return ip.is_global and not ip.is_multicast and not getattr(ip, "is_site_local", False)


class _Receiver:
    def __init__(self) -> None:
        self.addresses: list[str] = []
        self.done = asyncio.Event()

    def resolutionBegan(self, resolution: Any) -> None:
        pass

    def addressResolved(self, address: Any) -> None:
        self.addresses.append(address.host)

    def resolutionComplete(self) -> None:
        self.done.set()


async def addresses_of(host: str) -> list[str]:
    """Resolve through Scrapy's resolver, whose cache then gives the download the same answer."""
    try:
        return [str(ip_address(host))]
    except ValueError:
        from twisted.internet import reactor

        receiver = _Receiver()
        reactor.nameResolver.resolveHostName(receiver, host)
        await receiver.done.wait()
        return receiver.addresses
