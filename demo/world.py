"""Setting the demo up: its web, its list, and the settings that keep it on this machine."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..schemas.settings import Settings
from .firms import Firm, made_up_firms
from .services import publish_services
from .sites import publish_sites
from .web import MadeUpWeb


@dataclass(frozen=True)
class World:
    web: MadeUpWeb
    settings: Settings
    list_path: Path
    listed: list[Firm]


@contextmanager
def demo_world(folder: Path) -> Iterator[World]:
    firms = made_up_firms()
    listed, list_path = [firm for firm in firms if firm.listed], folder / "made-up-companies.csv"
    with MadeUpWeb(folder) as web:
        publish_sites(web, firms)
        with list_path.open("w", encoding="utf-8", newline="") as file:
            rows = ((firm.nom, firm.ville, firm.site_web) for firm in listed)
            csv.writer(file).writerows([("nom", "ville", "site_web"), *rows])
        yield World(web, web.settings(**publish_services(web, firms)), list_path, listed)
