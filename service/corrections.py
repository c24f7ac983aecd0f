"""The jobs API: a person's word on a company, which every later job follows."""

from typing import Annotated

import msgspec
from fastapi import APIRouter, Path
from msgspec import Meta
from pydantic import BaseModel, Field

from ..core.engine import correcting
from ..schemas import records
from .api import JobId, JobsDependency
from .bodies import Body, body_of
from .openapi import documented, json_or_form

router = APIRouter(prefix="/api/jobs/{job_id}/rows/{number}/corrections", tags=["corrections"])

RowNumber = Annotated[int, Path(description="The row's place in the job, from 1.")]


class CorrectionFields(msgspec.Struct, forbid_unknown_fields=True):
    site: Annotated[str | None, Meta(description="The right site.")] = None
    email: Annotated[str | None, Meta(description="The right e-mail address.")] = None
    telephone: Annotated[str | None, Meta(description="The right phone number.")] = None
    siren: Annotated[str | None, Meta(description="The right SIREN.")] = None
    reject: Annotated[list[str] | str, Meta(description="Values that are not this company's.")] = []
    undo: Annotated[bool, Meta(description="Take back those named, or all the company's if none is.")] = False


class Correction(BaseModel):
    field: str = Field(description="`site_web`, `email`, `telephone` or `siren`.")
    value: str = Field(description="In its normal form.")
    rejects: bool = Field(description="The value is wrong, rather than right.")


_BODY = json_or_form(CorrectionFields, {"telephone": "02 61 91 40 12", "reject": ["ancien-fournil.fr"]})


@router.post("", **documented("/api/jobs/$ID/rows/1/corrections -d reject=ancien-fournil.fr", 404, 409, body=_BODY))
def correct_a_company(
    job_id: JobId,
    number: RowNumber,
    body: Annotated[Body[CorrectionFields], body_of(CorrectionFields)],
    jobs: JobsDependency,
) -> list[Correction]:
    """It holds in every list that has this company. The reply is those made, or with `undo` those taken back."""
    target = (jobs.having_row(job_id, number).manifest.run_id, number - 1)
    return _shown(correcting.correct(jobs.settings, target, **msgspec.structs.asdict(body.fields)))


@router.get("", **documented("/api/jobs/$ID/rows/1/corrections", 404, 409))
def list_its_corrections(job_id: JobId, number: RowNumber, jobs: JobsDependency) -> list[Correction]:
    """Those in force for this row's company, oldest first."""
    run_id = jobs.having_row(job_id, number).manifest.run_id
    return _shown(correcting.corrections_of(jobs.settings, run_id, number - 1))


def _shown(corrections: list[records.Correction]) -> list[Correction]:
    return [Correction.model_validate(one, from_attributes=True) for one in corrections]
