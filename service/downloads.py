"""The jobs API: a job's rows as a file."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal
from uuid import UUID

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from ..core.engine.exporting import Export, export_run
from ..core.store.rows import RunRows
from ..schemas.manifest import Manifest
from .api import JobId, JobsDependency
from .jobs import Jobs
from .openapi import documented
from .overview import overview_of
from .selection import Selection, SelectionQuery

router = APIRouter(prefix="/api/jobs/{job_id}", tags=["rows"], default_response_class=FileResponse)

Format = Annotated[Literal["csv", "xlsx", "json"], Query(description="csv (the default), xlsx or json.")]
_Columns = Annotated[list[str] | None, Query(description="Of ours, only these: columns, stages or `essential`.")]
_Key = Annotated[str | None, Query(description="For the changes: the header by which your CRM finds a row.")]
_MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "json": "application/json",
}


def file_reply(list_name: str, kind: str, format: str, write: Callable[[Path], Path | None]) -> FileResponse:
    """`write` is given a path, and returns another if that is the one to send."""
    folder = tempfile.TemporaryDirectory(prefix="siteproof-")  # also removed if the reply is never sent
    path = Path(folder.name) / f"rows.{format}"
    path = write(path) or path
    filename = f"{PurePosixPath(list_name).stem}.{kind}.{format}"
    return FileResponse(path, 200, None, _MEDIA_TYPES[format], BackgroundTask(folder.cleanup), filename)


@router.get("/download", **documented('"/api/jobs/$ID/download?format=xlsx&having=email" -OJ', 400, 404, 409))
def download_its_rows(
    job_id: JobId,
    jobs: JobsDependency,
    selection: SelectionQuery,
    format: Format = "csv",
    columns: _Columns = None,
    changed_only: Annotated[bool, Query(description="Only the rows and cells to import back.")] = False,
    key: _Key = None,
) -> FileResponse:
    """Every row, finished or not, or those that the filters choose. JSON is an array of objects."""
    manifest, export = _exporter(jobs, job_id, selection, columns, key if changed_only else None)

    def write(path: Path) -> None:
        export(path, changed_only=changed_only)

    return file_reply(manifest.name, "import" if changed_only else "enriched", format, write)


@router.get("/changes", **documented("/api/jobs/$ID/changes -OJ", 400, 404, 409))
def download_its_changes(
    job_id: JobId,
    jobs: JobsDependency,
    selection: SelectionQuery,
    format: Format = "csv",
    columns: _Columns = None,
    key: _Key = None,
) -> FileResponse:
    """For each cell of the `changed_only` download: the old value, the new one, its proof and its date."""
    manifest, export = _exporter(jobs, job_id, selection, columns, key)
    return file_reply(manifest.name, "changes", format, lambda path: export(path, changed_only=True).changes_path)


def _exporter(
    jobs: Jobs, job_id: UUID, selection: Selection, columns: list[str] | None, key: str | None
) -> tuple[Manifest, Callable[..., Export]]:
    manifest = jobs.started(job_id)
    rows = selection.positions(overview_of(RunRows(jobs.journal, manifest))).to_list() if selection.given else None
    chosen = ",".join(columns) if columns else None
    return manifest, partial(export_run, jobs.settings, manifest.run_id, columns=chosen, key=key, rows=rows)
