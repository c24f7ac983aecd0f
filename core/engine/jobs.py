"""From a planned batch to the jobs that answer it."""

from functools import cache

import polars as pl

from ...schemas.columns import COMPANY_COLUMNS
from ...schemas.records import Action, Company
from ..cells.plan import Plan
from .deciding import Job


def jobs_of(frame: pl.DataFrame, plan: Plan) -> list[Job]:
    """One for each distinct open question."""
    due = frame.filter(plan.is_due()).unique("key", keep="first", maintain_order=True)
    orders = (plan.actions().alias("actions"), plan.specs[0].finding, plan.vets_publisher().alias("vets"))
    return [
        Job(key, id_, _actions(actions), Company(*cells), earlier, vets_publisher=vets)
        for key, id_, actions, earlier, vets, *cells in due.select(
            "key", "company_id", *orders, *COMPANY_COLUMNS
        ).iter_rows()
    ]


@cache
def _actions(text: str) -> dict[str, Action]:
    return {stage: Action(action) for stage, action in (pair.split("=") for pair in text.split(","))}
