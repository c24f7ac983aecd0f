from dataclasses import dataclass, field

import pytest
from aiohttp import web

from siteproof.core.sources.download import Downloader
from siteproof.core.sources.progress import watching
from siteproof.demo.web import Host
from siteproof.schemas.errors import ServiceError

OLD, NEW = bytes(range(200)) * 5, bytes(range(200, 0, -1)) * 5


@dataclass
class Server:
    """Each step of `script` spoils one reply: a number of bytes after which to hang up, or a status as text."""

    content: bytes = OLD
    script: list = field(default_factory=list)
    validator: str | None = "ETag"
    heeds_if_range: bool = True
    starts: list = field(default_factory=list)

    async def __call__(self, request):
        step = self.script.pop(0) if self.script else None
        if isinstance(step, str):
            return web.Response(status=int(step), headers={"Retry-After": "0"})
        day = 1 if self.content == OLD else 2
        version = f'"v{day}"' if self.validator == "ETag" else f"Mon, 0{day} Jun 2026 10:00:00 GMT"
        start = request.http_range.start or 0
        if self.heeds_if_range and request.headers.get("If-Range") != version:
            start = 0
        if start >= len(self.content):
            return web.Response(status=416)
        self.starts.append(start)
        reply = web.StreamResponse(
            status=206 if start else 200, headers={self.validator: version} if self.validator else {}
        )
        reply.content_length = len(self.content) - start
        if start:
            reply.headers["Content-Range"] = f"bytes {start}-{len(self.content) - 1}/{len(self.content)}"
        await reply.prepare(request)
        await reply.write(self.content[start:][:step])
        if step is not None:
            request.transport.close()
        return reply


@pytest.fixture
def server(made_up_web):
    made_up_web.hosts["files.example.fr"] = Host(handler=(server := Server()))
    return server


@pytest.fixture
def download(on_web, tmp_path):
    def run(**options):
        return on_web(lambda web: Downloader("set", web, tmp_path).file("https://files.example.fr/a", "a", **options))

    return run


def test_a_broken_download_carries_on_and_shows_progress(server, download):
    server.script, seen = [200, 200, "503", 200, 200], []
    with watching(lambda _, done, total: seen.append((done, total))):
        assert download().read_bytes() == OLD
    assert server.starts == [0, 199, 398, 597, 796]
    assert seen[0] == (200, 1000) and seen[-1] == (1000, 1000)


@pytest.mark.parametrize("validator", ["ETag", "Last-Modified"])
def test_a_later_attempt_resumes(server, download, validator):
    server.script, server.validator = [300, "404"], validator
    with pytest.raises(ServiceError, match="HTTP 404"):
        download()
    assert download().read_bytes() == OLD
    assert server.starts == [0, 299]


@pytest.mark.parametrize("content", [NEW, NEW[:100]], ids=["same size", "shorter"])
@pytest.mark.parametrize(
    ("validator", "heeds"), [("ETag", True), ("ETag", False), ("Last-Modified", False), (None, False)]
)
def test_a_file_that_changed_is_never_spliced(server, download, validator, heeds, content):
    server.script, server.validator, server.heeds_if_range = [300, "404"], validator, heeds
    with pytest.raises(ServiceError):
        download()
    server.content = content
    assert download().read_bytes() == content


def test_a_whole_file_is_only_confirmed(server, download):
    download()
    assert download().read_bytes() == OLD
    assert server.starts == [0, 999]


def test_a_server_that_never_gets_further_is_given_up(server, download):
    server.script, server.validator = [100] * 10, None
    with pytest.raises(ServiceError):
        download()
    assert len(server.starts) == 3
