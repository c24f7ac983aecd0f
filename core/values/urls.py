"""URLs and host names, read as a browser reads them."""

from functools import lru_cache

from ada_url import join_url, normalize_url
from tldextract import TLDExtract

MAX_URL_LENGTH = 2048
_split_host = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


@lru_cache(maxsize=4096)  # a page's address is checked by each layer, and its menu repeats on every page
def web_url(text: str, base: str | None = None) -> str | None:
    """The normal form of an http(s) URL, without credentials or fragment. None for anything else."""
    try:
        url = (join_url(base, text) if base else normalize_url(text)).partition("#")[0]
    except ValueError:
        return None
    if len(url) > MAX_URL_LENGTH or not url.startswith(("https://", "http://")):
        return None
    scheme, _, authority, path = url.split("/", 3)
    return f"{scheme}//{authority.rpartition('@')[2]}/{path}" if "@" in authority else url


def site_url(text: str) -> str | None:
    """As `web_url`, for an address that may lack its scheme."""
    text = text.strip()
    return web_url(text if "://" in text[:12] else f"https://{text}")


# The functions below take a URL in normal form.


def origin_of(url: str) -> str:
    return url[: url.index("/", 8)]


def path_of(url: str) -> str:
    """Path and query."""
    return url[url.index("/", 8) :]


def host_of(url: str) -> str:
    authority = url.split("/", 3)[2]
    if authority.startswith("["):
        return authority[1 : authority.index("]")]
    return authority.partition(":")[0].rstrip(".")


def port_of(url: str) -> int:
    port = url.split("/", 3)[2].rpartition("]")[2].partition(":")[2]
    return int(port) if port else 443 if url.startswith("https") else 80


@lru_cache(maxsize=8192)
def domain_of(host: str) -> str:
    """The name someone registered, or rents on a platform: `a.b.co.uk` gives `b.co.uk`, `x.github.io` itself."""
    return _split_host(host).top_domain_under_public_suffix or host


def has_known_suffix(host: str) -> bool:
    parts = _split_host(host)
    return bool(parts.suffix and parts.domain)


def is_within(host: str, parent: str) -> bool:
    """Whether `host` is `parent` or one of its subdomains."""
    return host == parent or host.endswith(f".{parent}")
