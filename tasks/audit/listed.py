"""The sites of a list, one for each brief."""

from pathlib import Path

from ...core.lists import read_list
from ...core.values.opposition import Opposition
from ...core.values.urls import site_url
from ...schemas.columns import COMPANY_COLUMNS
from ...schemas.errors import InputError
from ...schemas.records import Company
from ...schemas.settings import Settings
from .dump import file_stem, site_name


def sites_in(settings: Settings, list_path: Path) -> dict[str, Company]:
    """By the name of the brief's file. Rows without a site, and opposed companies, are passed over."""
    opposition, sites = Opposition(settings.home), dict[str, Company]()
    for row in read_list(list_path).companies.iter_rows(named=True):
        company = Company(**{name: value for name, value in row.items() if value and name in COMPANY_COLUMNS})
        siren = company.siren or (company.siret or "")[:9]
        if (url := site_url(company.site_web or "")) and not opposition.bars("siren", siren):
            sites.setdefault(f"{file_stem(site_name(url))}.md", company)
    if not sites:
        raise InputError(f"No row of {list_path} has a website. `siteproof enrich` finds them.")
    return sites
