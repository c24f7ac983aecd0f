"""Debian's Squid and tinyproxy, in front of the made-up web's own servers on loopback."""

import asyncio
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from siteproof.core.web.outcomes import Outcome
from siteproof.demo.web import CONTROL_HOST, Host
from tests.support import handlers
from tests.support.wires import dead_port

pytestmark = pytest.mark.slow

# Squid's own rules on CONNECT, with this web's port for 443. Names come from a hosts file, and no resolver is asked.
SQUID = """
http_port 127.0.0.1:{port}
acl SSL_ports port {https_port} {closed_port}
http_access deny CONNECT !SSL_ports
http_access allow localhost
hosts_file {folder}/hosts
dns_nameservers 127.0.0.1
visible_hostname test
pid_filename none
access_log stdio:{folder}/log
cache_log /dev/null
cache deny all
pinger_enable off
shutdown_lifetime 0 seconds
"""
TINYPROXY = """
Port {port}
Listen 127.0.0.1
BasicAuth jo secret
LogLevel Connect
"""


@contextmanager
def running(command, configuration, **values):
    if not (program := shutil.which(command[0]) or shutil.which(command[0], path="/usr/sbin")):
        pytest.skip(f"{command[0]} is not installed")
    port = dead_port()
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(0o777)  # Squid gives up being root
        (folder / "hosts").write_text(f"127.0.0.1 a.fr refuses.fr {CONTROL_HOST}\n")
        (folder / "conf").write_text(configuration.format(port=port, folder=folder, **values))
        with subprocess.Popen([program, *command[1:], folder / "conf"], stdout=subprocess.DEVNULL) as proxy:
            try:
                while proxy.poll() is None:
                    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                        break
                    time.sleep(0.1)
                yield port, folder
            finally:
                proxy.terminate()


@pytest.fixture
def visit(made_up_web, on_web):
    """Reads a site over HTTPS and HTTP, one that refuses, and a closed port over each."""
    made_up_web.hosts |= {
        "a.fr": Host({"/": "x"}, address="127.0.0.1"),
        "refuses.fr": Host(handler=handlers.answers(403), address="127.0.0.1"),
        CONTROL_HOST: Host(address="127.0.0.1"),
    }
    secure, plain = made_up_web.https_port, made_up_web.http_port

    def run(proxy, closed, control_host):
        async def work(web):
            sites = [f"https://a.fr:{secure}/", f"http://a.fr:{plain}/", f"http://refuses.fr:{plain}/"]
            fetches = await asyncio.gather(
                *map(web.fetch, [*sites, f"https://a.fr:{closed}/", f"http://a.fr:{closed}/"])
            )
            return [fetch.summary for fetch in fetches], web.exits.all[0].counts["rests"]

        control = f"https://{control_host}:{secure}/"
        return on_web(work, proxies=proxy, allow_networks="127.0.0.1/32", control_url=control)

    return run


AS_WITHOUT_A_PROXY = (["HTTP 200", "HTTP 200", "HTTP 403", Outcome.CONNECTION_FAILED, Outcome.CONNECTION_FAILED], 0)


def test_squid_tunnels_to_the_checked_address_and_relays_plain_requests(made_up_web, visit):
    ports = {"https_port": made_up_web.https_port, "closed_port": dead_port()}
    with running(["squid", "-N", "-n", f"test{ports['closed_port']}", "-f"], SQUID, **ports) as (port, folder):
        assert visit(f"http://127.0.0.1:{port}", ports["closed_port"], CONTROL_HOST) == AS_WITHOUT_A_PROXY
        log = (folder / "log").read_text()
    assert f"GET http://a.fr:{made_up_web.http_port}/ " in log
    assert "CONNECT a.fr" not in log


@pytest.mark.parametrize(
    ("password", "expected"), [("secret", AS_WITHOUT_A_PROXY), ("wrong", ([Outcome.NO_EXIT] * 5, 1))]
)
def test_tinyproxy(made_up_web, visit, password, expected):
    made_up_web.hosts["localhost"] = Host(address="127.0.0.1")  # it reads no hosts file but the system's
    with running(["tinyproxy", "-d", "-c"], TINYPROXY) as (port, _):
        assert visit(f"http://jo:{password}@127.0.0.1:{port}", dead_port(), "localhost") == expected
