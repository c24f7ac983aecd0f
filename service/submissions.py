"""Turning a request into a list kept under the home folder. Nothing that the caller sends becomes part of a path."""

import re
import shutil
import tempfile
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field, replace
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, BinaryIO, Generic, TypeVar
from uuid import UUID

import msgspec
from fastapi import Depends, HTTPException, Request
from msgspec import Meta
from starlette.datastructures import FormData, UploadFile

from ..core.lists import CompanyList, parse_mapping, read_list
from ..core.store.rows import RunRows
from ..schemas.errors import InputError
from .jobs import Jobs

_SUFFIX = re.compile(r"\.[a-z]{1,8}")
_MAX_NAME_CHARS = 100
_FORMS = ("multipart/form-data", "application/x-www-form-urlencoded")
_REPEATABLE = ("stages", "map", "naf", "departement", "ville", "code_postal")


class Fields(msgspec.Struct, forbid_unknown_fields=True):
    """The body of a request to start a job."""

    # Left unparsed, for the list reader and its limits.
    items: Annotated[msgspec.Raw, Meta(description="The rows, as objects. Only `nom` is needed.")] = msgspec.Raw()
    source_job_id: Annotated[UUID | None, Meta(description="Start from the rows of this stopped job.")] = None
    stages: Annotated[list[str] | str | None, Meta(description="With `enrich`: only these.")] = None
    map: Annotated[
        dict[str, str] | list[str], Meta(description="Your header for some of our columns. In a form, `nom=Société`.")
    ] = {}
    verify: Annotated[bool, Meta(description="Also check the sites, e-mails, phones and SIRETs given.")] = False
    fresh: Annotated[bool, Meta(description="Look again, even where a result or a page is remembered.")] = False
    name: Annotated[str | None, Meta(description="Shown in the pages and in Prefect. The file's by default.")] = None


class ProspectFields(Fields):
    """The same, or the companies to take from the register."""

    naf: Annotated[list[str] | str, Meta(description="Trades in words, such as `plombier`, or activity codes.")] = ""
    departement: Annotated[list[str] | str, Meta(description="Departments, such as `35` or `2A`.")] = ""
    ville: Annotated[list[str] | str, Meta(description="Towns, such as `Dax` or `Saint-Denis 93`.")] = ""
    rayon_km: Annotated[float | None, Meta(description="Also the towns within this distance of those.")] = None
    code_postal: Annotated[list[str] | str, Meta(description="Postcodes.")] = ""
    headcount: Annotated[str, Meta(description="The company's staff, such as `1-9` or `50+`.")] = ""
    limit: Annotated[int | None, Meta(description="At most this many establishments.")] = None


Body = TypeVar("Body", bound=Fields, covariant=True)


@dataclass(frozen=True)
class Submission(Generic[Body]):
    fields: Body
    files: Mapping[str, UploadFile] = field(default_factory=dict)

    @property
    def source_count(self) -> int:
        has_items = self.fields.items not in (msgspec.Raw(), msgspec.Raw(b"null"))
        return has_items + ("file" in self.files) + bool(self.fields.source_job_id)

    @property
    def mapping(self) -> dict[str, str]:
        return self.fields.map if isinstance(self.fields.map, dict) else parse_mapping(self.fields.map)

    def listing(self, jobs: Jobs) -> tuple[str, CompanyList]:
        """The list, and what to call it."""
        fields, upload = self.fields, self.files.get("file")
        if self.source_count != 1:
            raise InputError("Give exactly one of `items`, an uploaded `file` and `source_job_id`.")
        if fields.source_job_id:
            name, listing = _output_of(jobs, fields.source_job_id, self.mapping)
        elif upload:
            name, listing = file_name(upload), read_upload(upload, self.mapping)
        else:
            name, listing = "items", _read(BytesIO(fields.items), "items.json", self.mapping)
        return shown_name(fields.name or name), listing


def _submitted(body: type[Fields], max_files: int) -> Any:
    async def read(request: Request) -> AsyncIterator[Submission[Fields]]:
        media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if media_type not in ("application/json", *_FORMS):
            raise HTTPException(415, "Send application/json, or a form with a `file`.")
        async with request.form(max_files=max_files, max_fields=200) as form:  # files are spooled to disk
            try:
                if media_type in _FORMS:
                    submission = _from_form(form, body)
                else:
                    submission = Submission(msgspec.json.decode(await request.body(), type=body))
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
                raise InputError(f"Cannot read the request: {error}.") from None
            yield submission

    return Depends(read)


Submitted = Annotated[Submission[Fields], _submitted(Fields, max_files=1)]
ProspectsSubmitted = Annotated[Submission[ProspectFields], _submitted(ProspectFields, max_files=2)]


def _from_form(form: FormData, body: type[Fields]) -> Submission[Fields]:
    texts = {name: [text for text in form.getlist(name) if isinstance(text, str) and text] for name in form}
    given = {name: values if name in _REPEATABLE else values[-1] for name, values in texts.items() if values}
    if "items" in given:
        raise InputError("Send `items` as application/json.")
    if "stages" in given:
        given["stages"] = ",".join(given["stages"])
    uploads = {name: file for name, file in form.items() if isinstance(file, UploadFile) and (file.filename or file.size)}
    files = {name if name == "exclude" else "file": file for name, file in uploads.items()}
    return Submission(msgspec.convert(given, body, strict=False), files)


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


def _output_of(jobs: Jobs, job_id: UUID, mapping: Mapping[str, str]) -> tuple[str, CompanyList]:
    run = RunRows(jobs.journal, jobs.stopped(job_id))
    listing = replace(read_list(run.output(), mapping), separator=run.listing.separator, lines=run.listing.lines)
    return run.manifest.name, listing
