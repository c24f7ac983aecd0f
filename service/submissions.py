"""Turning a request into a list kept under the home folder. Nothing that the caller sends becomes part of a path."""

import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import BinaryIO
from uuid import UUID

import msgspec
from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from ..core.lists import CompanyList, read_list, save_list
from ..core.store import rows
from ..schemas.errors import InputError
from ..schemas.stages import stage_names
from .job import Job
from .jobs import Jobs

_SUFFIX = re.compile(r"\.[a-z]{1,8}")
_MAX_NAME_CHARS = 100


class Submission(msgspec.Struct, forbid_unknown_fields=True):
    items: msgspec.Raw = msgspec.Raw()  # left unparsed, for the list reader and its limits
    source_job_id: UUID | None = None
    stages: list[str] | str | None = None
    fresh: bool = False
    name: str | None = None


async def submit_request(jobs: Jobs, kind: str, request: Request) -> Job:
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    try:
        if media_type == "application/json":
            asked = msgspec.json.decode(await request.body(), type=Submission)
            return await run_in_threadpool(_submit, jobs, kind, asked, None)
        if media_type not in ("multipart/form-data", "application/x-www-form-urlencoded"):
            raise HTTPException(415, "Send application/json, or a form with a `file`.")
        async with request.form(max_files=1, max_fields=20) as form:  # a file is spooled to disk as it arrives
            upload = next((value for value in form.values() if isinstance(value, UploadFile)), None)
            fields: dict[str, object] = {
                name: value for name, value in form.items() if isinstance(value, str) and value
            }
            if "stages" in fields:
                fields["stages"] = ",".join(map(str, form.getlist("stages")))
            if "items" in fields:
                raise InputError("Send `items` as application/json.")
            asked = msgspec.convert(fields, Submission, strict=False)
            return await run_in_threadpool(_submit, jobs, kind, asked, upload)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"Cannot read the request: {error}.") from None


def _submit(jobs: Jobs, kind: str, asked: Submission, upload: UploadFile | None) -> Job:
    if kind != "enrich" and asked.stages is not None:
        raise InputError("`stages` goes with /api/jobs/enrich only.")
    stages = stage_names(asked.stages if kind == "enrich" else kind)
    has_items = asked.items not in (msgspec.Raw(), msgspec.Raw(b"null"))
    if [has_items, bool(upload), bool(asked.source_job_id)].count(True) != 1:
        raise InputError("Give exactly one of `items`, an uploaded `file` and `source_job_id`.")
    with _kept_if_accepted(jobs.journal.home / "jobs" / uuid.uuid4().hex) as folder:
        if asked.source_job_id:
            name, listing = _output_of(jobs, asked.source_job_id)
        elif upload:
            name = PurePosixPath(upload.filename or "list").name
            listing = _read(upload.file, name, folder)
        else:
            name, listing = "items", _read(BytesIO(asked.items), "items.json", folder)
        save_list(listing, folder)
        shown_name = "".join(filter(str.isprintable, asked.name or name))[:_MAX_NAME_CHARS]
        return jobs.submit(folder, shown_name or "list", stages, asked.fresh)


@contextmanager
def _kept_if_accepted(folder: Path) -> Iterator[Path]:
    folder.mkdir(parents=True)
    try:
        yield folder
    except BaseException:
        shutil.rmtree(folder)
        raise


def _read(content: BinaryIO, name: str, folder: Path) -> CompanyList:
    suffix = PurePosixPath(name).suffix.lower()
    path = folder / f"upload{suffix if _SUFFIX.fullmatch(suffix) else ''}"
    with path.open("wb") as file:
        shutil.copyfileobj(content, file)
    try:
        return read_list(path)
    except InputError as error:
        raise InputError(str(error).replace(str(path), name[:_MAX_NAME_CHARS])) from None
    finally:
        path.unlink()


def _output_of(jobs: Jobs, job_id: UUID) -> tuple[str, CompanyList]:
    if (status := jobs.get(job_id).status).is_active:
        raise HTTPException(409, f"The source job is still {status}.")
    manifest, journal = jobs.started(job_id), jobs.journal
    listing = rows.run_input(journal, manifest)
    output = rows.run_output(journal, manifest, listing, rows.run_state(journal, manifest, listing))
    return manifest.name, replace(read_list(output), separator=listing.separator)
