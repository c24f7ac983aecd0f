import asyncio

import pytest
from fastapi import HTTPException

from siteproof.demo.web import Host
from siteproof.service.pages.photos import MAX_PHOTO_BYTES, photo_reply

PNG = b"\x89PNG\r\n\x1a\n"


def test_only_the_photos_in_a_rows_evidence_are_served(client, demo_run):
    rows = f"/jobs/{demo_run.run_id}/rows"
    assert f'src="{rows}/1/photos/0"' in client.get(f"{rows}/1").text
    photo = client.get(f"{rows}/1/photos/0")
    assert (photo.headers["content-type"], photo.content[:8]) == ("image/png", PNG)
    assert photo.headers["x-content-type-options"] == "nosniff"
    assert [client.get(f"{rows}/{path}").status_code for path in ("1/photos/99", "1/photos/-1", "3/photos/0")] == [
        404
    ] * 3


@pytest.mark.parametrize(
    ("host", "says"),
    [
        (Host({"/a.png": b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'}), "did not send"),
        (Host({"/a.png": PNG + bytes(MAX_PHOTO_BYTES)}), "too large"),
        (Host({"/a.png": PNG}, address="127.0.0.1"), "non publique"),
        (Host(), "HTTP 404"),
    ],
)
def test_what_the_proxy_refuses(made_up_web, host, says):
    made_up_web.hosts["photos.fr"] = host
    with pytest.raises(HTTPException, match=says):
        asyncio.run(photo_reply("https://photos.fr/a.png", made_up_web.settings()))


def test_the_type_comes_from_the_bytes_and_not_from_the_site(made_up_web):
    made_up_web.hosts["photos.fr"] = Host({"/a.html": b"GIF89a<script>"})
    reply = asyncio.run(photo_reply("https://photos.fr/a.html", made_up_web.settings()))
    assert reply.media_type == "image/gif"
