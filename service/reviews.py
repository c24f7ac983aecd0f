"""The jobs API: measuring a job's precision on a sample that a person marks."""

from typing import Annotated, Literal

import msgspec
from fastapi import APIRouter, HTTPException, Query
from msgspec import Meta
from pydantic import BaseModel, Field

from ..core.evaluation import marking
from ..core.evaluation.sampling import LARGEST_SAMPLE, draw
from ..core.evaluation.scores import Score, score_of
from .api import JobId, JobsDependency
from .bodies import Body, body_of
from .openapi import documented, json_or_form

router = APIRouter(prefix="/api/jobs/{job_id}/review", tags=["review"])

SampleSize = Annotated[
    int, Query(ge=1, le=LARGEST_SAMPLE, description="How many values. A larger sample holds a smaller.")
]


class MarkFields(msgspec.Struct, forbid_unknown_fields=True):
    row: Annotated[int, Meta(description="The row's place in the job, from 1.")]
    field: Annotated[Literal["siren", "site_web", "email", "telephone"], Meta(description="Which of its values.")]
    is_right: Annotated[bool | None, Meta(description="False also rejects it. Leave it out to take a mark back.")] = (
        None
    )
    right_value: Annotated[str | None, Meta(description="For a wrong value: the right one, if known.")] = None


class SampleValue(BaseModel):
    row: int = Field(description="The row's place in the job, from 1.")
    company: str = Field(description="Its name.")
    field: str = Field(description="`siren`, `site_web`, `email` or `telephone`.")
    value: str = Field(description="As the job gave it, whatever has been corrected since.")
    reason: str = Field(description="Why it was written.")
    link: str | None = Field(description="The page on which to check it.")
    quote: str | None = Field(description="What was read there.")
    is_right: bool | None = Field(description="Null until it is marked.")


class Precision(BaseModel):
    field: str = Field(description="The column.")
    reason: str = Field(description="Why these values were written.")
    values: int = Field(description="How many the job has.")
    marked: int = Field(description="How many of them a person has marked.")
    right: int = Field(description="How many of those were right.")
    interval: tuple[float, float] = Field(description="In which the share of right values lies, with 95% confidence.")


_BODY = json_or_form(MarkFields, {"row": 3, "field": "email", "is_right": False})


@router.get("/sample", **documented('"/api/jobs/$ID/review/sample?size=50"', 400, 404, 409))
def draw_a_sample(
    job_id: JobId,
    jobs: JobsDependency,
    size: SampleSize = 100,
    seed: Annotated[int, Query(description="The same seed gives the same sample.")] = 0,
) -> list[SampleValue]:
    """Values that the job found, drawn evenly across its reasons, for a person to check."""
    items = draw(jobs.settings, jobs.stopped(job_id).run_id, size, seed)
    return [SampleValue.model_validate(item._asdict() | {"row": item.row + 1}) for item in items]


@router.post("", **documented("/api/jobs/$ID/review -d row=3 -d field=email -d is_right=true", 404, 409, body=_BODY))
def mark_a_value(
    job_id: JobId, body: Annotated[Body[MarkFields], body_of(MarkFields)], jobs: JobsDependency
) -> list[Precision]:
    """The mark is kept with the job, and can be changed. The reply is the precision so far."""
    one = body.fields
    mark = marking.Mark(one.row - 1, one.field, one.is_right, one.right_value)
    scored = marking.mark(jobs.settings, jobs.stopped(job_id).run_id, [mark])
    if scored.gone:
        raise HTTPException(404, "This job found no such value.")
    return _by_reason(scored.score)


@router.get("", **documented("/api/jobs/$ID/review", 404, 409))
def get_its_precision(job_id: JobId, jobs: JobsDependency) -> list[Precision]:
    """For each reason that has a mark."""
    return _by_reason(score_of(jobs.journal.home, jobs.started(job_id)))


def _by_reason(score: Score | None) -> list[Precision]:
    return [
        Precision(**one._asdict(), interval=(precision.low, precision.high))
        for one in (score.reasons if score else ())
        if (precision := one.precision)
    ]
