import asyncio
import datetime
import gzip
import random
import ssl

import pytest
from aiohttp import web as server
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from siteproof.core.web.outcomes import Outcome
from siteproof.core.web.site import open_site
from siteproof.demo.web import Host
from tests.support import handlers

PAGE = b"<html><p>contact@a.fr</p></html>"
OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"


def sized(body, more=0):
    return b"Content-Length: %d\r\n\r\n%b" % (len(body) + more, body)


FORGIVEN = {
    "length too long": OK + sized(PAGE, 300),
    "no last chunk": CHUNKED + b"%x\r\n%b\r\n" % (len(PAGE), PAGE),
    "text after gzip": OK + b"Content-Encoding: gzip\r\n" + sized(gzip.compress(PAGE) + b"<!-- served in 0.2 s -->"),
    "no colon": OK + b"Made with love\r\n" + sized(PAGE),
    "space in a name": OK + b"X Cache: hit\r\n" + sized(PAGE),
    "charset as encoding": OK + b"Content-Encoding: UTF-8\r\n" + sized(PAGE),
    "length is no number": OK + b"Content-Length: auto\r\n\r\n" + PAGE,
    "many headers": OK + b"Link: </a.css>\r\n" * 400 + sized(PAGE),
    "long header": OK + b"Content-Security-Policy: " + b"a" * 40_000 + b"\r\n" + sized(PAGE),
    "bare line feeds": b"HTTP/1.0 200 OK\n\n" + PAGE,
    "early hints": b"HTTP/1.1 103 Early Hints\r\nContent-Type: image/png\r\n\r\n" + OK + sized(PAGE),
}
CUT = {
    "sized": OK + sized(PAGE)[:-13],
    "chunked": CHUNKED + b"13\r\n" + PAGE[:0x13] + b"\r\n",
    "no colon": OK + b"Made with love\r\n" + sized(PAGE)[:-13],
}


@pytest.mark.parametrize("scheme", ["https", "http"])
@pytest.mark.parametrize("quirk", FORGIVEN)
def test_what_a_browser_reads_is_read(made_up_web, on_web, quirk, scheme):
    made_up_web.hosts["a.fr"] = Host(handler=handlers.raw(FORGIVEN[quirk]))
    page = on_web(lambda web: web.fetch(f"{scheme}://a.fr/")).page
    assert (page.status, page.body, page.is_html) == (200, PAGE, True)


RULES = b"User-agent: *\nDisallow: /private\n"


@pytest.mark.parametrize(
    "reply",
    [
        OK + b"\r\n" + RULES,
        CHUNKED + b"%x\r\n%b\r\n" % (len(RULES), RULES),
        OK + b"Content-Encoding: gzip\r\n" + sized(gzip.compress(RULES) + b"<!-- cached -->"),
    ],
    ids=["no goodbye in TLS", "no last chunk", "text after gzip"],
)
def test_robots_rules_are_read_through_the_same_quirks(made_up_web, on_web, reply):
    async def hangs_up(request):
        request.transport.write(reply)
        await asyncio.sleep(0.05)
        return await handlers.resets(request)

    made_up_web.hosts["a.fr"] = Host(handler=hangs_up)
    robots = on_web(lambda web: web.robots("https://a.fr/"))
    assert (robots.failure, robots.allows("https://a.fr/private")) == (None, False)


def test_no_mangled_reply_makes_a_fetch_raise_or_lose_its_slot(made_up_web, on_web):
    rng = random.Random(1)
    fields = [b"Set-Cookie: a=\xe9", b"Location: /\xff", b"Retry-After: 1e999", b"Content-Type: \xff; charset=\xff"]

    def mangled():
        reply = bytearray(rng.choice([*FORGIVEN.values(), *CUT.values()])[:2000])
        reply[9:17] = rng.choice([b"200", b"302", b"404", b"101", b"999"]) + b"\r\n%b\r\n" % rng.choice(fields)
        for _ in range(rng.randrange(4)):
            reply[rng.randrange(len(reply))] = rng.choice(b"\0\r\n: \xb2\xff09")
        return bytes(reply)

    async def visit(web):
        urls = (f"https://site{n}.fr/" for n in range(60))
        outcomes = {fetch.outcome for fetch in await asyncio.gather(*map(web.fetch, urls))}
        return outcomes >= {Outcome.ANSWERED, Outcome.CONNECTION_FAILED}, (await web.fetch("https://a.fr/")).ok

    made_up_web.hosts |= {f"site{n}.fr": Host(handler=handlers.raw(mangled()), address="127.64.0.9") for n in range(60)}
    made_up_web.hosts["a.fr"] = Host({"/": "x"}, address="127.64.0.9")
    assert on_web(visit) == (True, True)


@pytest.mark.parametrize("framing", CUT)
def test_a_document_cut_inside_an_address_is_no_page(made_up_web, on_web, framing):
    made_up_web.hosts["a.fr"] = Host(handler=handlers.raw(CUT[framing]))
    assert on_web(lambda web: web.fetch("https://a.fr/")).outcome is Outcome.CONNECTION_FAILED


@pytest.mark.parametrize(("written", "asked"), [(b"/caf\xe9", "/caf%E9"), ("/café".encode(), "/caf%C3%A9")])
def test_a_location_is_asked_for_byte_for_byte(made_up_web, on_web, written, asked):
    made_up_web.hosts["a.fr"] = Host(handler=handlers.raw(b"HTTP/1.1 302 X\r\nLocation: //b.fr%b\r\n\r\n" % written))
    assert on_web(lambda web: web.fetch("https://a.fr/")).final_url == f"https://b.fr{asked}"


def behind_a_cookie(name, status):
    async def handler(request):
        if name in request.cookies:
            return server.Response(body=PAGE)
        return server.Response(status=status, headers={"Location": request.path, "Set-Cookie": f"{name}=1; Path=/"})

    return Host(handler=handlers.on_pages(handler))


def test_a_visit_keeps_its_cookies_for_that_site_alone(made_up_web, on_web):
    async def echo(request):
        return server.Response(text=request.headers.get("Cookie", "none"))

    made_up_web.hosts |= {"a.fr": behind_a_cookie("lang", 302), "b.fr": Host(handler=echo)}

    async def visit(web):
        return [(await web.fetch(url)).page.body for url in ("https://a.fr/", "https://a.fr/x", "https://b.fr/")]

    assert on_web(visit) == on_web(visit, offline=True) == [PAGE, PAGE, b"none"]
    assert made_up_web.requests.count("https://a.fr/x") == 1


@pytest.mark.parametrize(("cookie", "status", "challenge"), [("o2s-chl", 307, "o2switch"), ("pass", 403, None)])
def test_the_cookie_of_a_challenge_is_never_sent_back(made_up_web, on_web, cookie, status, challenge):
    made_up_web.hosts["a.fr"] = behind_a_cookie(cookie, status)

    async def visit(web):
        return [(await web.fetch(f"https://a.fr/{path}")).page for path in ("", "contact")]

    assert [(page.status, page.headers.get("challenge")) for page in on_web(visit)] == [(status, challenge)] * 2


def test_a_site_costs_one_connection_that_offers_alpn(made_up_web, on_web):
    seen = []

    async def handler(request):
        seen.append((request.transport, request.transport.get_extra_info("ssl_object").selected_alpn_protocol()))
        return server.Response(text="")

    async def visit(web):
        return await (await open_site(web, "a.fr")).fetch("https://a.fr/contact")

    made_up_web.hosts["a.fr"] = Host(handler=handler)
    Chain(made_up_web).serve().set_alpn_protocols(["http/1.1"])
    on_web(visit)
    assert seen == [(seen[0][0], "http/1.1")] * 3


def test_other_spellings_are_not_tried_while_a_server_that_answered_is_slow(made_up_web, on_web):
    made_up_web.hosts["a.fr"] = made_up_web.hosts["www.a.fr"] = Host(handler=handlers.answers(delay_s=2.5))
    assert on_web(lambda web: open_site(web, "a.fr")).home
    assert made_up_web.requests == ["https://a.fr/robots.txt", "https://a.fr/"]


def test_other_spellings_are_not_tried_while_the_first_waits_for_its_turn(made_up_web, on_web):
    async def visit(web):
        web.rate_limiter.pause("127.64.0.9", 2.5)
        return await open_site(web, "a.fr")

    made_up_web.hosts["a.fr"] = made_up_web.hosts["www.a.fr"] = Host({"/": "x"}, address="127.64.0.9")
    assert on_web(visit).home
    assert made_up_web.lookups == ["a.fr"]


def test_other_spellings_start_while_the_first_hangs(made_up_web, on_web):
    twin_was_asked = asyncio.Event()

    async def hangs_until_then(_):
        await twin_was_asked.wait()
        return server.Response(status=404)

    async def twin(_):
        twin_was_asked.set()
        return server.Response(text="x")

    made_up_web.hosts |= {"a.fr": Host(handler=hangs_until_then), "www.a.fr": Host(handler=twin)}
    assert [fetch.status for fetch in on_web(lambda web: open_site(web, "a.fr"), timeout_s=60).attempts] == [404, 200]


class Chain:
    """A root that the made-up web's clients trust, an intermediate at ca.fr, and a.fr's certificate."""

    EXPIRY = datetime.datetime.now(datetime.UTC) + datetime.timedelta(days=9)

    def __init__(self, made_up_web, *, is_trusted=True, issuer_url="http://ca.fr/middle"):
        self._web, self._key = made_up_web, ec.generate_private_key(ec.SECP256R1())
        root = self._sign("root", "root", None)
        self.middle = self._sign("middle", "root", "http://ca.fr/root")
        self.leaf = self._sign("a.fr", "middle", issuer_url)
        der = serialization.Encoding.DER
        made_up_web.hosts["ca.fr"] = Host({"/middle": self.middle.public_bytes(der), "/root": root.public_bytes(der)})
        if is_trusted:
            with made_up_web.settings().ca_file.open("ab") as trusted:
                trusted.write(root.public_bytes(serialization.Encoding.PEM))

    def _sign(self, subject, issuer, issuer_url):
        names = (x509.Name.from_rfc4514_string(f"CN={name}") for name in (issuer, subject))
        start = self.EXPIRY - datetime.timedelta(days=90)
        draft = x509.CertificateBuilder(*names, self._key.public_key(), 1 + len(subject), start, self.EXPIRY)
        draft = draft.add_extension(x509.BasicConstraints("." not in subject, None), True)
        if "." in subject:
            draft = draft.add_extension(x509.SubjectAlternativeName([x509.DNSName(subject)]), False)
        if issuer_url:
            place = x509.AccessDescription(x509.OID_CA_ISSUERS, x509.UniformResourceIdentifier(issuer_url))
            draft = draft.add_extension(x509.AuthorityInformationAccess([place]), False)
        return draft.sign(self._key, hashes.SHA256())

    def serve(self, *, whole=True):
        pem, path = serialization.Encoding.PEM, self._web.settings().ca_file.with_name("a.pem")
        key = self._key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        path.write_bytes(self.leaf.public_bytes(pem) + self.middle.public_bytes(pem) * whole + key)
        context, others = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), self._web.tls.sni_callback
        context.load_cert_chain(path)

        def pick(socket, name, default):
            if name != "a.fr":
                return others(socket, name, default)
            socket.context = context
            return None

        self._web.tls.sni_callback = pick
        self._web.hosts.setdefault("a.fr", Host({"/": "x"}))
        return context


@pytest.mark.parametrize("whole", [True, False])
def test_a_missing_intermediate_is_fetched_and_the_facts_are_cached(made_up_web, on_web, whole):
    Chain(made_up_web).serve(whole=whole)
    expiry = Chain.EXPIRY.date()
    for offline in (False, True):
        site = on_web(lambda web: open_site(web, "a.fr"), offline=offline)
        assert site.tls == (expiry, expiry - datetime.timedelta(days=90), False, not whole)


def test_fetched_certificates_never_become_roots(made_up_web, on_web):
    Chain(made_up_web, is_trusted=False).serve(whole=False)
    assert on_web(lambda web: web.fetch("https://a.fr/")).outcome is Outcome.TLS_ERROR
    assert made_up_web.requests == ["http://ca.fr/middle", "http://ca.fr/root"]


def test_the_address_of_an_intermediate_is_guarded(made_up_web, on_web):
    Chain(made_up_web, issuer_url=f"http://127.0.0.1:{made_up_web.http_port}/middle").serve(whole=False)
    assert (on_web(lambda web: web.fetch("https://a.fr/")).outcome, made_up_web.requests) == (Outcome.TLS_ERROR, [])


@pytest.mark.filterwarnings("ignore:ssl.TLSVersion")
@pytest.mark.parametrize("is_old", [True, False])
def test_old_tls_is_read_and_told_apart_from_one_failed_handshake(made_up_web, on_web, is_old):
    context = Chain(made_up_web).serve()
    context.set_ciphers("ALL:@SECLEVEL=0")
    context.minimum_version = ssl.TLSVersion.TLSv1
    if is_old:
        context.maximum_version = ssl.TLSVersion.TLSv1
    else:
        accidents = [ssl.ALERT_DESCRIPTION_INTERNAL_ERROR]
        context.sni_callback = lambda *_: accidents.pop() if accidents else None

    async def visit(web):
        handler = server.Server(made_up_web.hosts["a.fr"].handler)
        async with await asyncio.get_running_loop().create_server(handler, "127.0.0.1", 0, ssl=context) as site:
            return await open_site(web, f"https://a.fr:{site.sockets[0].getsockname()[1]}/")

    made_up_web.hosts["a.fr"] = Host(handler=handlers.answers(), address="127.0.0.1")
    assert on_web(visit, proxies=(), allow_networks="127.0.0.1/32").tls.old_protocol is is_old
