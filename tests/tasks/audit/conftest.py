import json

import pytest
from aiohttp import web

from siteproof.demo.web import Host
from siteproof.schemas.manifest import Manifest
from siteproof.schemas.records import Company
from siteproof.tasks.audit import steps
from tests.tasks.audit.clinic import CLINIC, clinic_pages


@pytest.fixture
def clinic(made_up_web):
    made_up_web.hosts[CLINIC] = Host(pages := clinic_pages())
    return pages


@pytest.fixture
def audit_of(made_up_web):
    def run(site=CLINIC, lang="en", source=None, **settings):
        settings = made_up_web.settings(**settings)
        return steps.assess(settings, "run-1", steps.gather(settings, Company(site_web=site), source), lang)

    return run


@pytest.fixture
def brief_of(audit_of, tmp_path):
    def run(*arguments, **options):
        audit = audit_of(*arguments, **options)
        return steps.write(audit, tmp_path / "brief.md", Manifest(kind="audit", name="test"))

    return run


class Model:
    """An OpenAI-compatible endpoint that gives `answer(projection, is_retry)`: a reply, or an HTTP response."""

    def __init__(self):
        self.settings = {"model_url": "https://model.made-up.fr/v1", "model_name": "m", "model_key": "s3cret"}
        self.bodies, self.keys, self.answer = [], set(), None

    async def serve(self, request):
        self.bodies.append(body := await request.json())
        self.keys.add(request.headers.get("Authorization"))
        projection, _, reason = body["messages"][-1]["content"].partition("\n")
        answer = self.answer(json.loads(projection), bool(reason))
        if isinstance(answer, web.Response):
            return answer
        return web.json_response({"choices": [{"message": {"content": json.dumps(answer)}, "finish_reason": "stop"}]})


@pytest.fixture
def model(made_up_web):
    model = Model()
    made_up_web.hosts["model.made-up.fr"] = Host(handler=model.serve)
    return model
