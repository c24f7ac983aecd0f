"""Checking a cell that is already filled, and seeking its replacement if it is outdated."""

from dataclasses import replace as with_changes

from msgspec.structs import replace

from ...schemas.columns import check_column, new_column
from ...schemas.records import Action, Check, Company, Verdict
from ..values.emails import mail_domain
from ..values.hosts import site_key
from ..web.visit import Visit
from .name_joins import strangers_contacts, without_name_joins
from .stage import SiteStage


async def checked(stage: SiteStage, action: Action, visit: Visit) -> Verdict:
    """A joined value needs less against it than a given one: a stage's `withdrawn` is enough to drop it."""
    cell, company, is_given = stage.spec.checks, visit.company, action is Action.VERIFY
    assert cell and stage.check
    is_site = cell == "site_web"
    check = await stage.check(without_name_joins(visit) if is_site else visit)
    values = dict(check.values)
    outcome, replacement = values.pop(check_column(cell), Check.UNVERIFIED), values.pop(new_column(cell), None)
    annotation = {check_column(cell): str(outcome)} if is_given else {}
    if outcome != Check.OUTDATED and (is_given or cell not in check.withdrawn):
        return replace(check, values=values | annotation, withdrawn=())

    strangers = await strangers_contacts(visit) if is_site else []
    lost = dict.fromkeys(fact.kind for fact in strangers)
    if replacement:
        found = Verdict(check.reason, values | {cell: replacement})
    else:
        found = await stage.read(with_changes(visit, company=_without(replace(company, **lost), cell)))
        # The stage takes the old value for one that a person rejected, and would say so.
        old = _key(cell, getattr(company, cell))
        found = replace(found, evidence=[f for f in found.evidence if not f.value or _key(cell, f.value) != old])
    evidence, conclusive = found.evidence + check.evidence + strangers, found.conclusive and check.conclusive
    is_replaced = found.values.get(cell) not in (None, getattr(company, cell))
    if is_given and not is_replaced:  # later stages still say what became of it
        return Verdict(check.reason, annotation, evidence, conclusive)
    former = {"former_site": company.site_web or ""} if is_site and not strangers else {}
    withdrawn = tuple(dict.fromkeys((cell, *_joined_with(company, cell), *lost)))
    return Verdict(
        found.reason, (found.values if is_replaced else former) | annotation, evidence, conclusive, withdrawn
    )


def _key(cell: str, value: str) -> str:
    return site_key(value) if cell == "site_web" else value


def _without(company: Company, cell: str) -> Company:
    rejected = " ".join(filter(None, (company.rejected, _key(cell, getattr(company, cell)))))
    return replace(company, **{cell: None, "rejected": rejected})


def _joined_with(company: Company, cell: str) -> tuple[str, ...]:
    """A data set's address at a domain that the company has lost goes with it."""
    if cell != "site_web" or not company.site_web or not company.email or "email" not in (company.joined or "").split():
        return ()
    return ("email",) if site_key(mail_domain(company.email)) == site_key(company.site_web) else ()
