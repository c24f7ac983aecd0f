"""The sites of a list, one for each brief."""

from pathlib import Path

from ...core.lists import read_list
from ...core.store.redaction import bars_cell
from ...core.values.opposition import Opposition
from ...core.values.urls import site_url
from ...schemas.columns import match_column
from ...schemas.errors import InputError
from ...schemas.reasons import NO_CONTACT
from ...schemas.settings import Settings
from .dump import file_stem, site_name


def sites_in(settings: Settings, list_path: Path) -> dict[str, dict[str, str]]:
    """Each row's cells, by the name of its brief's file. Rows without a site, closed or opposed are passed over."""
    opposition, sites = Opposition(settings.home), dict[str, dict[str, str]]()
    for row in read_list(list_path).companies.iter_rows(named=True):
        is_barred = opposition.bars("siren", row["siren"] or "") or row.get(match_column("sirene")) in NO_CONTACT
        if (url := site_url(row["site_web"] or "")) and not is_barred:
            cells = {name: value for name, value in row.items() if value and not bars_cell(opposition, name, value)}
            sites.setdefault(f"{file_stem(site_name(url))}.md", cells | {"site_web": url})
    if not sites:
        raise InputError(f"No row of {list_path} has a website. `siteproof enrich` finds them.")
    return sites
