"""The jobs API: a job's rows as a file."""

import tempfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from ..core.engine.exporting import export_run
from ..core.store.rows import RunRows
from .api import JobId, JobsDependency
from .openapi import documented
from .overview import overview_of
from .selection import Selection

router = APIRouter(prefix="/api/jobs/{job_id}", tags=["rows"], default_response_class=FileResponse)

Format = Annotated[Literal["csv", "xlsx", "json"], Query(description="csv (the default), xlsx or json.")]
_MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "json": "application/json",
}


def file_reply(list_name: str, kind: str, format: str, write: Callable[[Path], object]) -> FileResponse:
    folder = tempfile.TemporaryDirectory(prefix="siteproof-")  # also removed if the reply is never sent
    write(path := Path(folder.name) / f"rows.{format}")
    filename = f"{PurePosixPath(list_name).stem}.{kind}.{format}"
    return FileResponse(path, 200, None, _MEDIA_TYPES[format], BackgroundTask(folder.cleanup), filename)


@router.get("/download", **documented("\"/api/jobs/$ID/download?format=xlsx&having=email\" -OJ", 400, 404, 409))
def download_its_rows(
    job_id: JobId,
    jobs: JobsDependency,
    selection: Annotated[Selection, Depends()],
    format: Format = "csv",
    columns: Annotated[list[str] | None, Query(description="Of our columns, only these. Repeatable.")] = None,
    changed_only: Annotated[bool, Query(description="Only the rows and cells to import back.")] = False,
    key: Annotated[str | None, Query(description="With `changed_only`: the header that identifies a row.")] = None,
) -> FileResponse:
    """Every row, finished or not, or those that the filters choose. JSON is an array of objects."""
    manifest = jobs.started(job_id)
    rows = selection.positions(overview_of(RunRows(jobs.journal, manifest))) if selection.given else None

    def write(path: Path) -> None:
        export_run(jobs.settings, manifest.run_id, path, columns=columns, changed_only=changed_only, key=key, rows=rows)

    return file_reply(manifest.name, "changes" if changed_only else "enriched", format, write)
