"""The sites of a list, one for each brief."""

from pathlib import Path

from siteproof.schemas.columns import COMPANY_COLUMNS
from siteproof.schemas.errors import InputError
from siteproof.schemas.records import Company
from siteproof.schemas.settings import Settings
from siteproof.tasks.audit.dump import file_stem, site_name
from siteproof.tasks.lists import read_list
from siteproof.tasks.store.opposition import Opposition
from siteproof.tasks.web.urls import site_url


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
