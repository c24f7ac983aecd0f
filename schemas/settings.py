"""Every setting and its default. Read from SITEPROOF_* environment variables or `.env`."""

import os
import stat
from contextlib import suppress
from importlib.metadata import version
from ipaddress import IPv4Network, IPv6Network
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from .errors import InputError

VERSION = version("siteproof")


def _split_on_commas(value: object) -> object:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


_COMMAS = BeforeValidator(_split_on_commas)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SITEPROOF_", env_file=".env", env_ignore_empty=True, extra="ignore", frozen=True
    )

    home: Path = Field(default_factory=lambda: user_data_path("siteproof"), validate_default=True)
    contact: str | None = None  # an e-mail or URL added to the User-Agent, so that webmasters can reach the operator
    offline: bool = False

    # The way out
    proxies: Annotated[tuple[SecretStr, ...], NoDecode, _COMMAS] = ()
    doh_url: str | None = None
    dns_servers: Annotated[tuple[str, ...], NoDecode, _COMMAS] = ()  # the system's by default
    allow_networks: Annotated[tuple[IPv4Network | IPv6Network, ...], NoDecode, _COMMAS] = ()
    ca_file: Path | None = Field(default_factory=lambda: Path(f) if (f := os.environ.get("SSL_CERT_FILE")) else None)
    control_url: str = "https://example.com/"  # asked only to tell "this site is down" from "we are offline"
    timeout_s: PositiveFloat = 10  # for one whole request; small-business hosts that answer at all do so in a few
    outage_wait_s: NonNegativeFloat = 300  # for a network or a search that stops working in mid-run
    dns_rate: PositiveFloat = 100  # look-ups a second, unless the resolver is on loopback
    address_rate: PositiveFloat = 5  # requests a second to one IP address, after a burst
    download_via_proxies: bool = False
    max_page_bytes: PositiveInt = 3_000_000  # after decompression; page builders reach 2 MB

    # Memory between runs
    page_cache_days: PositiveFloat = 3
    page_cache_mb: PositiveInt = 2000
    result_days: PositiveFloat = 30
    index_fresh_days: NonNegativeFloat = 7  # a site read since then is believed without being opened again
    index_renew_days: PositiveFloat = 90
    retention_days: PositiveFloat = 3 * 365  # the CNIL's limit for prospects

    # Where the work runs
    workers: PositiveInt = Field(default_factory=lambda: min(_usable_cores(), 8))
    dask_address: str | None = None
    rate_share: PositiveFloat = 1  # this machine's part of every rate limit

    # Search
    search: Annotated[tuple[str, ...], NoDecode, _COMMAS] = ()  # SearXNG if its URL is set, else ddgs
    search_rate: PositiveFloat | None = None  # queries a second for each exit; each provider has its own default
    searxng_url: str | None = None
    brave_url: str = "https://api.search.brave.com/res/v1/web/search"
    brave_key: SecretStr | None = None
    serper_url: str = "https://google.serper.dev/search"
    serper_key: SecretStr | None = None

    # Sources that may say a company has no website
    attestations: Path | None = None
    places_url: str = "https://places.googleapis.com/v1/places:searchText"
    places_key: SecretStr | None = None
    places_max_requests: PositiveInt = 1000  # a month; the free allowance

    # The register and open data
    sirene_api_url: str = "https://recherche-entreprises.api.gouv.fr"
    sirene_api_rate: PositiveFloat = 6  # the API allows 7 a second
    datagouv_url: str = "https://www.data.gouv.fr"
    rge_url: str = "https://data.ademe.fr/data-fair/api/v1/datasets/liste-des-entreprises-rge-2/lines"
    osm_url: str = "https://www.data.gouv.fr/api/1/datasets/r/3d612ad7-f726-4fe5-a353-bdf76c5a44c2"
    wikidata_url: str = "https://query.wikidata.org/sparql"
    service_public_url: str = (
        "https://api-lannuaire.service-public.gouv.fr/api/explore/v2.1/catalog/datasets/api-lannuaire-administration"
    )
    overture_catalog_url: str = "https://stac.overturemaps.org"
    overture_data_url: str = "https://overturemaps-us-west-2.s3.us-west-2.amazonaws.com"
    agence_bio_url: str = "https://opendata.agencebio.org/api/gouv/operateurs/"
    crux_url: str = "https://raw.githubusercontent.com/zakird/crux-top-lists/main/data/country"
    afnic_url: str = "https://www.afnic.fr/wp-media/ftp/documentsOpenData"

    # The audit's reviewers
    model_url: str | None = None
    model_name: str | None = None
    model_key: SecretStr | None = None
    model_timeout_s: PositiveFloat = 300  # a local model on a laptop is slow

    # `siteproof serve`
    host: str = "127.0.0.1"
    port: int = 8420
    prefect_port: int = 4200
    token: SecretStr | None = None
    allowed_hosts: Annotated[tuple[str, ...], NoDecode, _COMMAS] = ()
    inbox: Path | None = None  # `inbox` in the home folder by default
    max_upload_mb: PositiveInt = 200
    timezone: str = "Europe/Paris"
    inbox_cron: str = "0 2 * * *"
    recheck_cron: str = "0 4 * * 0"
    sync_cron: str = "0 1 5 * *"  # the register is replaced on the 1st
    index_cron: str = "0 20 * * *"
    index_nightly_domains: PositiveInt = 100_000  # goes round 5 million in 50 nights
    purge_cron: str | None = None  # erasing cannot be undone, so the operator has to ask for it

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @field_validator("proxies")
    @classmethod
    def _proxy_urls(cls, proxies: tuple[SecretStr, ...]) -> tuple[SecretStr, ...]:
        for position, proxy in enumerate(proxies, 1):
            try:
                url = urlsplit(proxy.get_secret_value())
                usable = url.scheme in ("http", "socks5", "socks5h") and url.hostname and url.port
            except ValueError:  # its message would quote the password
                usable = False
            if not usable:
                raise ValueError(f"exit {position} is not of the form http://host:port or socks5://host:port")
        return proxies

    @property
    def user_agent(self) -> str:
        return f"siteproof/{VERSION} (company website verification{f'; {self.contact}' if self.contact else ''})"

    @property
    def inbox_results(self) -> Path:
        return (self.inbox or self.home / "inbox").expanduser().absolute() / "enriched"

    def without_secrets(self) -> dict[str, Any]:
        """For manifests. Secret fields print as stars; credentials typed into a URL are dropped."""
        return {name: without_credentials(value) for name, value in self.model_dump(mode="json").items()}


def without_credentials(value: Any) -> Any:
    if isinstance(value, str) and "://" in value and "@" in value:
        return f"{value.partition('://')[0]}://{value.rpartition('@')[2]}"
    return value


def load_settings(**overrides: Any) -> Settings:
    try:
        settings = Settings(**overrides)
    except ValidationError as error:
        # Pydantic's own message quotes the value, which may be a secret.
        problems = (f"SITEPROOF_{str(problem['loc'][0]).upper()}: {problem['msg']}" for problem in error.errors())
        raise InputError("; ".join(dict.fromkeys(problems))) from None
    _make_private(settings.home)
    return settings


def _make_private(home: Path) -> None:
    """A setgid folder keeps the group that it was set up for, and a sticky one such as /tmp is not ours to close."""
    with suppress(OSError):  # whatever writes there next says why it cannot, and `doctor` says if it is open
        home.mkdir(0o700, parents=True, exist_ok=True)
        mode = stat.S_IMODE(home.stat().st_mode)
        others = stat.S_IRWXO if mode & stat.S_ISGID else stat.S_IRWXO | stat.S_IRWXG
        if mode & others and not mode & stat.S_ISVTX:
            home.chmod(mode & ~others)
