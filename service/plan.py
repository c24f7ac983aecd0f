"""What a job would do, told before it starts."""

import polars as pl
from pydantic import BaseModel, Field

from ..core.evaluation.estimate import estimate
from ..schemas.columns import INPUT_COLUMNS
from .jobs import Jobs
from .selection import Selection
from .submissions import Submitted, submitted_list

_ROWS_SHOWN = 4


class Plan(BaseModel):
    rows: int = Field(description="Rows in the list.")
    headers: list[str] = Field(description="The list's own headers, for `map`.")
    columns: dict[str, str] = Field(description="The header taken for each of our columns.")
    unread_headers: list[str] = Field(description="Those that are kept as they are.")
    first_rows: list[dict[str, str | None]] = Field(description="A few rows, as understood.")
    known_rows: int = Field(description="Rows that are remembered, and cost no request. Estimated, past 5,000 rows.")
    seconds: float = Field(description="The time to expect, with this service's settings.")
    notices: list[str] = Field(description="What was noticed about the list.")


def plan_of(body: Submitted, jobs: Jobs, selection: Selection) -> Plan:
    _, listing = submitted_list(body, jobs, selection)
    companies, fields = listing.companies, body.fields
    read = [name for name in INPUT_COLUMNS if name in listing.headers or (name != "pays" and companies[name].count())]
    named = companies.select(read).filter(pl.any_horizontal(pl.exclude("pays").is_not_null()))
    stages = fields.chosen_stages
    expected = estimate(jobs.settings, listing, stages, verify=fields.verify, fresh=fields.fresh, quickly=True)
    return Plan(
        rows=companies.height,
        headers=listing.table.columns,
        columns=listing.headers,
        unread_headers=[header for header in listing.table.columns if header not in listing.headers.values()],
        first_rows=named.head(_ROWS_SHOWN).to_dicts(),
        known_rows=expected.known_rows,
        seconds=round(expected.costs.seconds, 1),
        notices=listing.notices,
    )
