import asyncio

from pycares import errno

from siteproof.core.web.gateway import Web
from siteproof.core.web.system_dns import SystemDns
from siteproof.demo.web import Host
from tests.support.wires import udp_resolver


def ask(answer, name, timeout_s=20):
    async def main():
        async with udp_resolver(answer) as address:
            dns = SystemDns([address])
            try:
                return await dns.ask(name, "A", timeout_s)
            finally:
                dns.close()

    return asyncio.run(main())


def test_a_lost_query_is_sent_again(made_up_web):
    made_up_web.hosts["a.fr"] = Host(address="127.64.0.9")
    lost = iter([True, False])
    result, _ = ask(lambda query: None if next(lost) else made_up_web.answer_dns(query), "a.fr")
    assert [record.data.addr for record in result.answer] == ["127.64.0.9"]


def test_a_silent_resolver_is_not_taken_to_deny_the_name():
    assert ask(lambda _: None, "a.fr", timeout_s=0.1) == (None, errno.ARES_ETIMEOUT)


def test_an_impossible_name_is_an_answer_and_not_a_crash(made_up_web):
    assert ask(made_up_web.answer_dns, f"{'a' * 70}.fr") == (None, errno.ARES_EBADNAME)


def test_no_answer_is_lost_in_thousands_although_the_channel_is_renewed(made_up_web):
    addresses = {f"site{n}.fr": f"127.64.{n // 250}.{n % 250}" for n in range(4200)}
    made_up_web.hosts |= {name: Host(address=address) for name, address in addresses.items()}

    async def main():
        async with (
            udp_resolver(made_up_web.answer_dns) as address,
            Web(made_up_web.settings(proxies=(), doh_url=None, dns_servers=[address])) as web,
        ):
            return await asyncio.gather(*map(web.address_of, addresses))

    assert asyncio.run(main()) == list(addresses.values())
