import os
import signal
from collections import Counter

import psutil
from aiohttp import web as server

from siteproof.core.engine import deciding, frames
from siteproof.core.engine.stage import SiteStage, TableStage
from siteproof.core.lists import read_list
from siteproof.demo.web import Host
from siteproof.schemas import reasons
from siteproof.schemas.records import Company, Verdict
from tests.support.shops import emails_of, publish_shops, run_list


def test_a_table_stage_that_raises_on_one_row_fails_that_row_only(on_web):
    async def decide(companies, _):
        names = [str(100 // int(company.nom)) for company in companies]
        for position, name in enumerate(names):
            yield position, Verdict(name)

    async def all_of(web):
        stage, companies = TableStage(name="sirene", decide=decide), [Company(n) for n in "12045"]
        return {position: verdict async for position, verdict in deciding.decide_table(stage, companies, web)}

    verdicts = on_web(all_of)
    assert [verdicts[position].reason for position in range(5)] == ["100", "50", reasons.FAILED_TWICE, "25", "20"]
    assert not verdicts[2].conclusive


def test_a_site_stage_gets_two_tries_and_the_next_stage_still_runs(on_web, monkeypatch):
    tries = Counter()

    def failing(name, failures):
        async def read(_):
            tries[name] += 1
            if tries[name] <= failures:
                raise KeyError(name)
            return Verdict("read")

        return SiteStage(name=name, read=read)

    stages = {"always": failing("always", 9), "once": failing("once", 1)}
    monkeypatch.setattr(deciding, "load_stage", stages.get)
    verdicts = on_web(lambda web: deciding.visit_sites(Company("Martin"), list(stages), web))
    assert [verdict.reason for verdict in verdicts.values()] == [reasons.FAILED_TWICE, "read"]
    assert tries == {"always": 2, "once": 2}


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
    (leg,) = frames.legs_of(["emails"])
    frame = frames.first_frame(read_list(publish_shops(made_up_web, 2)).companies, [leg], 0)
    frame = frames.with_keys(frame, leg, "")
    lines = "\n".join(
        f'{{"key": {key}, "finding": 1, "email": "{email}", "emails_match": "lu"}}'
        for key, email in zip(frame["key"], ["logo.png", "a@b.fr"], strict=True)
    )
    frame = frames.with_findings(frame, leg, lines.encode())
    assert frame.select("email", "emails_match").rows() == [(None, reasons.BROKE_CONTRACT), ("a@b.fr", "lu")]
