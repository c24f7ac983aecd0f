"""Turning a request into a list kept under the home folder. Nothing that the caller sends becomes part of a path."""

import re
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Annotated, BinaryIO
from uuid import UUID

import msgspec
from msgspec import Meta
from starlette.datastructures import UploadFile

from ..core.lists import CompanyList, parse_mapping, read_list
from ..core.store.rows import RunRows
from ..schemas.errors import InputError
from ..schemas.stages import stage_names
from .bodies import Body, body_of
from .jobs import Jobs
from .overview import overview_of
from .selection import Selection

_SUFFIX = re.compile(r"\.[a-z]{1,8}")
_MAX_NAME_CHARS = 100


class Fields(msgspec.Struct, forbid_unknown_fields=True):
    """The body of a request to start a job."""

    # Left unparsed, for the list reader and its limits.
    items: Annotated[msgspec.Raw, Meta(description="The rows, as objects. Only `nom` is needed.")] = msgspec.field(
        default_factory=msgspec.Raw
    )
    source_job_id: Annotated[UUID | None, Meta(description="Start from the rows of this stopped job.")] = None
    stages: Annotated[
        list[str] | str | None, Meta(description="With `enrich`, only these. With `prospects`, also these.")
    ] = None
    map: Annotated[
        dict[str, str] | list[str], Meta(description="Your header for some of our columns. In a form, `nom=Société`.")
    ] = {}
    verify: Annotated[bool, Meta(description="Also check the sites, e-mails, phones and SIRETs given.")] = False
    fresh: Annotated[bool, Meta(description="Look again, even where a result or a page is remembered.")] = False
    name: Annotated[str | None, Meta(description="Shown in the pages and in Prefect. The file's by default.")] = None

    @property
    def mapping(self) -> dict[str, str]:
        return self.map if isinstance(self.map, dict) else parse_mapping(self.map)

    @property
    def chosen_stages(self) -> tuple[str, ...]:
        return stage_names(",".join(self.stages) if isinstance(self.stages, list) else self.stages)


class ProspectFields(Fields):
    """The same, or the companies to take from the register."""

    naf: Annotated[list[str] | str, Meta(description="Trades in words, such as `plombier`, or activity codes.")] = ""
    departement: Annotated[list[str] | str, Meta(description="Departments, such as `35` or `2A`.")] = ""
    ville: Annotated[list[str] | str, Meta(description="Towns, such as `Dax` or `Saint-Denis 93`.")] = ""
    rayon_km: Annotated[float | None, Meta(description="Also the towns within this distance of those.")] = None
    code_postal: Annotated[list[str] | str, Meta(description="Postcodes.")] = ""
    headcount: Annotated[str, Meta(description="The company's staff, such as `1-9` or `50+`.")] = ""
    limit: Annotated[int | None, Meta(description="At most this many establishments.")] = None


Submitted = Annotated[Body[Fields], body_of(Fields, max_files=1)]
ProspectsSubmitted = Annotated[Body[ProspectFields], body_of(ProspectFields, max_files=2)]


def list_file(body: Body[Fields]) -> UploadFile | None:
    return next((file for name, file in body.files.items() if name != "exclude"), None)


def source_count(body: Body[Fields]) -> int:
    has_items = body.fields.items not in (msgspec.Raw(), msgspec.Raw(b"null"))
    return has_items + bool(list_file(body)) + bool(body.fields.source_job_id)


def submitted_list(body: Body[Fields], jobs: Jobs, selection: Selection) -> tuple[str, CompanyList]:
    """The list, and what to call it. `selection` chooses among the rows of a source job."""
    fields = body.fields
    if source_count(body) != 1:
        raise InputError("Give exactly one of `items`, an uploaded `file` and `source_job_id`.")
    if fields.source_job_id:
        name, listing = _output_of(jobs, fields.source_job_id, fields.mapping, selection)
    elif upload := list_file(body):
        name, listing = file_name(upload), read_upload(upload, fields.mapping)
    else:
        name, listing = "items", _read(BytesIO(fields.items), "items.json", fields.mapping)
    return shown_name(fields.name or name), listing


def shown_name(name: str) -> str:
    return "".join(filter(str.isprintable, name))[:_MAX_NAME_CHARS] or "list"


def file_name(upload: UploadFile) -> str:
    return PurePosixPath(upload.filename or "list").name


def read_upload(upload: UploadFile, mapping: Mapping[str, str] | None = None) -> CompanyList:
    return _read(upload.file, file_name(upload), mapping)


def _read(content: BinaryIO, name: str, mapping: Mapping[str, str] | None) -> CompanyList:
    suffix = PurePosixPath(name).suffix.lower()
    with tempfile.TemporaryDirectory(prefix="siteproof-") as folder:
        path = Path(folder) / f"upload{suffix if _SUFFIX.fullmatch(suffix) else ''}"
        with path.open("wb") as file:
            shutil.copyfileobj(content, file)
        try:
            return read_list(path, mapping)
        except InputError as error:
            error.args = (str(error).replace(str(path), path.name).replace(path.name, shown_name(name), 1),)
            raise


def _output_of(jobs: Jobs, job_id: UUID, mapping: Mapping[str, str], selection: Selection) -> tuple[str, CompanyList]:
    run = RunRows(jobs.journal, jobs.stopped(job_id))
    output, lines = run.output(), run.listing.lines
    if selection.given:
        positions = selection.positions(overview_of(run))
        output, lines = output[positions], lines[positions]
    return run.manifest.name, replace(read_list(output, mapping), separator=run.listing.separator, lines=lines)
