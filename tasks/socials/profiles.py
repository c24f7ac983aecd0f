"""Telling a profile from a share button or a post, and giving it its one spelling."""

import re
from typing import NamedTuple
from urllib.parse import parse_qs, quote, unquote

from ...core.values.urls import host_of, path_of


class Profile(NamedTuple):
    network: str
    url: str
    handle: str  # empty when the address holds only an identifier

    @property
    def is_person(self) -> bool:
        return "linkedin.com/in/" in self.url


class _Network(NamedTuple):
    root: str
    shapes: tuple[str, ...]  # `path` is what the canonical address keeps
    tabs: str  # what may follow it and still be the profile
    reserved: str  # first segments that are the network's own


_NETWORKS = {
    "facebook": _Network(
        "https://www.facebook.com/",
        (
            r"(?P<path>(?:pages(?:/category/[^/]+)?|people)/(?P<handle>[^/]+)/(?:\d{5,}|pfbid\w+))",
            r"pages/category/[^/]+/(?P<path>(?P<handle>[^/]+))",
            r"(?P<path>p/(?P<handle>[^/]+-\d{5,}))",
            r"(?P<path>share/[A-Za-z0-9]{8,20})",  # what the app's "copy link to profile" gives
            r"(?:pg/)?@?(?P<path>(?P<handle>[\w.-]{3,120}))",
        ),
        "about|reviews|photos|videos|posts|events|timeline|services|shop|menu|info|reels|community",
        r"share|sharer|dialog|plugins|tr|login|groups|events|watch|reel|photo|photos|videos|hashtag|policy|policies"
        r"|privacy|help|legal|about|business|ads|settings|pages|people|marketplace|home|public|search|terms|profile"
        r"|stories|notes|media|gaming|cookies|messages|[\w.]+\.php",
    ),
    "instagram": _Network(
        "https://www.instagram.com/",
        (r"(?:_u/)?@?(?P<path>(?P<handle>[a-zA-Z0-9._]{2,30}))",),
        "reels|tagged|profilecard|feed",
        r"p|reel|reels|tv|explore|stories|accounts|about|legal|direct|share|developer|oauth|invites|embed\.js",
    ),
    "linkedin": _Network(
        "https://www.linkedin.com/",
        (r"(?P<path>(?:company|school|showcase|in)/(?P<handle>[^/\s]{2,120}))",),
        "about|posts|jobs|people|mycompany|life|admin(?:/.*)?|fr|en",
        "",
    ),
    "twitter": _Network(
        "https://x.com/",
        (r"@?(?P<path>(?P<handle>[a-zA-Z0-9_]{2,15}))",),
        "media|with_replies",
        "share|intent|home|search|hashtag|login|signup|privacy|tos|settings|explore|about|fr|en|personalization",
    ),
    "tiktok": _Network("https://www.tiktok.com/", (r"(?P<path>@(?P<handle>[a-zA-Z0-9._]{2,24}))",), "", ""),
    "youtube": _Network(
        "https://www.youtube.com/",
        (
            r"(?P<path>channel/UC[\w-]{22})",
            r"(?P<path>(?:@|c/|user/)(?P<handle>[\w.-]{2,100}))",
            r"(?P<path>(?P<handle>[a-zA-Z0-9]{3,100}))",
        ),
        "videos|featured|about|playlists|shorts|streams",
        "watch|embed|playlist|shorts|results|feed|about|redirect|live|channel|user|account|howyoutubeworks|static"
        "|signin|premium|kids|ads|creators",
    ),
}
_HOST = re.compile(
    r"(?:(?:www|m|web|mobile|business|[a-z]{2}(?:-[a-z]{2})?)\.)?(facebook|fb|instagram|linkedin|twitter|x|tiktok|youtube)\.com"
    r"|(?:www\.)?(fb)\.me"
)
_OTHER_NAMES = {"fb": "facebook", "x": "twitter"}
_LONGEST_PATH = 300


def profile_at(url: str) -> Profile | None:
    """`url` is in normal form."""
    if not (host := _HOST.fullmatch(host_of(url))):
        return None
    name = _OTHER_NAMES.get(called := host[1] or host[2], called)
    network = _NETWORKS[name]
    path, _, query = path_of(url).partition("?")
    path = unquote(path[:_LONGEST_PATH]).strip("/ ")
    if name == "facebook" and path == "profile.php":
        number = parse_qs(query).get("id", [""])[0].rstrip("/")
        return (
            Profile(name, f"{network.root}profile.php?id={number}", "") if re.fullmatch("[0-9]{5,20}", number) else None
        )
    for shape in network.shapes:
        if found := re.fullmatch(f"{shape}(?:/(?:{network.tabs}))?", path):
            kept, handle = found["path"], found.groupdict().get("handle", "")
            if re.fullmatch(network.reserved, kept.lower()) or not kept.strip("."):
                return None
            # Handles are the same in any case; identifiers are not.
            kept = kept.lower() if handle and "pfbid" not in kept else kept
            return Profile(name, network.root + quote(kept, safe="/@"), handle)
    return None
