"""What FastAPI cannot derive from the routes' signatures: examples, errors, the token, and bodies of two kinds."""

import re
from typing import Any

import msgspec
from fastapi import FastAPI
from pydantic import BaseModel, Field

from .submissions import Fields

ERRORS = {
    400: "The request or the list cannot be used.",
    401: "The token is missing or wrong.",
    403: "The `Host` or `Origin` header is foreign.",
    404: "There is no such job, row or kind of job.",
    409: "The job is not in a state that allows this.",
    413: "The body is larger than `SITEPROOF_MAX_UPLOAD_MB`. This reply is plain text.",
    415: "The body is neither JSON nor a form.",
    503: "The Prefect server does not answer.",
}
_EXAMPLES: dict[str, Any] = {
    "Problem": {"detail": "No job has this ID."},
    "Job": {
        "id": "5f0c1f0e-7c1b-4a55-9a52-0d6f5b1c9e27", "name": "companies.csv", "status": "completed",
        "cancelling": False, "stages": ["site_finder", "emails"], "total": 120, "processed": 120, "could_not_look": {},
        "progress": {"site_finder": 120, "sites": 120}, "found": {"site_web": 84, "email": 61},
        "created_at": "2027-01-04T08:30:00Z", "started_at": "2027-01-04T08:30:04Z",
        "finished_at": "2027-01-04T08:32:10Z", "duration_s": 126.0, "notices": [], "credits": [],
    },
    "Correction": {"field": "site_web", "value": "https://ancien-fournil.fr/", "rejects": True},
    "Plan": {
        "rows": 120, "headers": ["Société", "Ville", "Notes"], "columns": {"nom": "Société", "ville": "Ville"},
        "unread_headers": ["Notes"], "first_rows": [{"nom": "Boulangerie Quillevent", "ville": "Saint-Malo"}],
        "known_rows": 14, "seconds": 240.0, "notices": [],
    },
    "SampleValue": {
        "row": 3, "company": "Boulangerie Quillevent", "field": "telephone", "value": "+33261914012",
        "reason": "téléphone trouvé sur le site", "link": "https://le-fournil-des-remparts.fr/contact",
        "quote": "« Tél. 02 61 91 40 12 »", "is_right": None,
    },
    "Precision": {
        "field": "site_web", "reason": "SIREN vérifié sur le site", "values": 52, "marked": 20, "right": 20,
        "interval": [0.84, 1.0],
    },
}  # fmt: skip


class Problem(BaseModel):
    detail: str = Field(description="What is wrong, in French if `Accept-Language` prefers it.")


def json_or_form(fields: type[msgspec.Struct], example: object, **files: str) -> dict[str, Any]:
    """`files` describes the form's file fields."""
    schema = msgspec.json.schema(fields)["$defs"][fields.__name__]
    in_form = {name: field for name, field in schema["properties"].items() if name != "items"}
    in_form |= {name: {"type": "string", "format": "binary", "description": text} for name, text in files.items()}
    content = {
        "application/json": {"schema": schema, "example": example},
        "multipart/form-data": {"schema": {"type": "object", "properties": in_form}},
    }
    return {"required": True, "content": content}


SUBMISSION_BODY = json_or_form(
    Fields,
    {"items": [{"nom": "Boulangerie Quillevent", "ville": "Saint-Malo"}]},
    file="A list in any format that `enrich` reads, told by its extension.",
)


def documented(curl: str, *errors: int, body: dict[str, Any] | None = None) -> dict[str, Any]:
    """Arguments for a route's decorator. `curl` is the path of an example, and its options."""
    statuses = sorted({401, 403, *errors, *((400, 413, 415) if body else ())})
    source = 'curl -H "Authorization: Bearer $TOKEN" ' + re.sub("/", "localhost:8420/", curl, count=1)
    return {
        "responses": {status: {"model": Problem, "description": ERRORS[status]} for status in statuses},
        "openapi_extra": {"x-codeSamples": [{"lang": "sh", "source": source}]}
        | ({"requestBody": body} if body else {}),
    }


def complete_description(app: FastAPI) -> None:
    description = app.openapi()  # FastAPI keeps this very object
    components = description["components"]
    components["securitySchemes"] = {
        "bearer": {"type": "http", "scheme": "bearer", "description": "The token that `siteproof serve` prints."},
        "basic": {"type": "http", "scheme": "basic", "description": "The token as the password, with any user name."},
    }
    description["security"] = [{name: []} for name in components["securitySchemes"]]
    for name, example in _EXAMPLES.items():
        components["schemas"][name]["examples"] = [example]
    for name in ("HTTPValidationError", "ValidationError"):  # a bad parameter is a 400 here, like any bad input
        components["schemas"].pop(name, None)
    paths = description["paths"]
    description["paths"] = {path: paths[path] for path in sorted(paths, key=lambda path: _tag(paths[path]) != "jobs")}
    for call in (call for methods in description["paths"].values() for call in methods.values()):
        call["responses"].pop("422", None)


def _tag(calls: dict[str, Any]) -> str:
    return str(next(iter(calls.values()))["tags"][0])
