"""Reading a request's body, which programs send as JSON and browsers as a form."""

from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Generic, TypeVar, get_args, get_origin

import msgspec
from fastapi import Depends, HTTPException, Request
from starlette.datastructures import FormData, UploadFile

from ..schemas.errors import InputError

Struct = TypeVar("Struct", bound=msgspec.Struct, covariant=True)

_FORMS = ("multipart/form-data", "application/x-www-form-urlencoded")


@dataclass(frozen=True)
class Body(Generic[Struct]):
    fields: Struct
    files: Mapping[str, UploadFile] = field(default_factory=dict)


def body_of(fields: type[msgspec.Struct], max_files: int = 0) -> Any:
    """The dependency that gives a route its `Body`."""

    async def read(request: Request) -> AsyncIterator[Body[msgspec.Struct]]:
        media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if media_type not in ("application/json", *_FORMS):
            raise HTTPException(415, "Send application/json, or a form.")
        async with request.form(max_files=max_files, max_fields=200) as form:  # files are spooled to disk
            try:
                if media_type in _FORMS:
                    body = _from_form(form, fields)
                else:
                    body = Body(msgspec.json.decode(await request.body(), type=fields))
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
                raise InputError(f"Cannot read the request: {error}.") from None
            yield body

    return Depends(read)


def _from_form(form: FormData, fields: type[Struct]) -> Body[Struct]:
    """A field or a file that was left empty was not given."""
    texts = {name: [text for text in form.getlist(name) if isinstance(text, str) and text] for name in form}
    given = {name: values if _takes_list(fields, name) else values[-1] for name, values in texts.items() if values}
    files = {name: file for name, file in form.items() if isinstance(file, UploadFile) and (file.filename or file.size)}
    return Body(msgspec.convert(given, fields, strict=False), files)


def _takes_list(fields: type[msgspec.Struct], name: str) -> bool:
    kind = next((one.type for one in msgspec.structs.fields(fields) if one.name == name), str)
    if get_origin(kind) is Annotated:
        kind = get_args(kind)[0]
    if kind is msgspec.Raw:
        raise InputError(f"Send `{name}` as application/json.")
    return list[str] in (kind, *get_args(kind))
