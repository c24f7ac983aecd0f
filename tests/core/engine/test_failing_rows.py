import json
import os
import signal
from collections import Counter

import psutil
from aiohttp import web as server

from siteproof.core.cells.batch import first_frame
from siteproof.core.cells.merge import merge, read_findings
from siteproof.core.cells.plan import Plan
from siteproof.core.engine import deciding
from siteproof.core.engine.deciding import Job
from siteproof.core.engine.stage import SiteStage, TableStage
from siteproof.core.lists import read_list
from siteproof.demo.web import Host
from siteproof.schemas import reasons
from siteproof.schemas.records import Action, Company, Verdict
from siteproof.schemas.stages import STAGES
from tests.support.shops import emails_of, publish_shops, run_list


def test_a_table_stage_that_raises_on_one_row_fails_that_row_only(on_web):
    async def decide(companies, _):
        names = [str(100 // int(company.nom)) for company in companies]
        for position, name in enumerate(names):
            yield position, Verdict(name)

    jobs, findings = [Job(int(n), n, {"sirene": Action.FIND}, Company(n)) for n in "12045"], []
    on_web(lambda web: deciding.decide_table(TableStage(name="sirene", decide=decide), jobs, web, findings))
    assert {finding.key: (json.loads(finding.cells)["sirene_match"], finding.conclusive) for finding in findings} == {
        1: ("100", True), 2: ("50", True), 0: (reasons.FAILED_TWICE, False), 4: ("25", True), 5: ("20", True),
    }  # fmt: skip


def test_a_site_stage_gets_two_tries_and_the_next_stage_still_runs(on_web, monkeypatch):
    tries = Counter()

    def failing(name, failures):
        async def read(_):
            tries[name] += 1
            if tries[name] <= failures:
                raise KeyError(name)
            return Verdict("read")

        return SiteStage(name=name, read=read)

    stages = {"emails": failing("emails", 9), "phones": failing("phones", 1)}
    monkeypatch.setattr(deciding, "load_stage", stages.get)
    job = Job(1, "martin", dict.fromkeys(stages, Action.FIND), Company("Martin"))
    cells = json.loads(on_web(lambda web: deciding.decide_site(job, web)).cells)
    assert cells == {"emails_match": reasons.FAILED_TWICE, "phones_match": "read", "inconclusive": "emails"}
    assert tries == {"emails": 2, "phones": 2}


def test_a_site_that_kills_its_worker_fails_alone(made_up_web):
    async def kill_the_worker(_):
        for child in psutil.Process().children():
            if "siteproof.core.engine.worker" in child.cmdline():
                os.kill(child.pid, signal.SIGKILL)
        return server.Response()

    given = publish_shops(made_up_web, 6)
    made_up_web.hosts["maison-2.fr"] = Host(handler=kill_the_worker)
    output = run_list(made_up_web.settings(), given).output
    assert output["email"].to_list() == [*emails_of(2), None, *emails_of(6)[3:]]
    assert output["emails_match"][2] == reasons.FAILED_TWICE


def test_a_malformed_value_never_reaches_the_row(made_up_web):
    plan = Plan([STAGES["emails"]], ("emails",))
    frame = plan.apply(first_frame(read_list(publish_shops(made_up_web, 2)).companies, ("emails",)), False, "")
    lines = "\n".join(
        json.dumps({"key": key, "finding": 1, "run": 1, "email": email, "emails_match": "lu"})
        for key, email in zip(frame["key"], ["logo.png", "a@b.fr"], strict=True)
    )
    frame = merge(frame, plan.specs, read_findings(lines.encode(), plan.specs, 1))
    assert frame.select("email", "emails_match").rows() == [(None, reasons.BROKE_CONTRACT), ("a@b.fr", "lu")]
