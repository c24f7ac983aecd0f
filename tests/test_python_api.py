"""The Python API from other people's programs: each script runs in a process of its own."""

import asyncio
import os
import re
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import polars as pl
import psutil
import pytest

import siteproof
from siteproof.core.store.journal import Journal
from siteproof.demo.world import demo_world
from tests.support.shops import emails_of, publish_shops, wait_until

ENRICH = "siteproof.enrich('list.csv', stages='emails')"
STAND_INS = {
    "Opinel": "Boulangerie Quillevent",
    "Chambéry": "Saint-Malo",
    '"73"': '"35"',
    "exclude=clients": "exclude=None",
}


@pytest.fixture
def shops(made_up_web, prefect_server, monkeypatch, tmp_path):
    publish_shops(made_up_web, 2).write_csv("list.csv")
    for name in [name for name in os.environ if name.startswith("PREFECT_LOGGING")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path / "their-prefect"))


def run_script(script):
    done = subprocess.run([sys.executable, "-c", textwrap.dedent(script)], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done


def test_importing_the_package_loads_no_large_library():
    loaded = run_script("import sys, siteproof; print(*sys.modules)").stdout.split()
    assert {"polars", "prefect", "pydantic", "duckdb"}.isdisjoint(loaded)


def test_in_an_event_loop_it_leaves_the_callers_logging_and_prefect_settings_alone(shops, tmp_path):
    done = run_script(f"""
        import asyncio, logging, siteproof
        logging.basicConfig(filename="mine.log", filemode="w", level=logging.INFO, format="%(message)s")
        async def main():
            return {ENRICH}
        print(*asyncio.run(main())["email"])
        logging.info("still logging")
        from prefect.settings import get_current_settings
        print(get_current_settings().home.name)
    """)
    assert (done.stdout.split(), done.stderr) == ([*emails_of(2), "their-prefect"], "")
    assert (tmp_path / "mine.log").read_text() == "still logging\n"


@pytest.mark.parametrize(("kind", "call"), [("def", "mine()"), ("async def", "asyncio.run(mine())")])
def test_in_the_users_flow_it_is_a_subflow(shops, kind, call):
    done = run_script(f"""
        import asyncio, siteproof
        from prefect import flow, get_client, get_run_logger, runtime
        from prefect.client.schemas.filters import FlowRunFilter
        @flow
        {kind} mine():
            print(*{ENRICH}["email"])
            get_run_logger().info("my own line")
            return runtime.flow_run.id
        children = FlowRunFilter(parent_flow_run_id={{"any_": [{call}]}})
        with get_client(sync_client=True) as client:
            print(*(run.state_name for run in client.read_flow_runs(flow_run_filter=children)))
    """)
    assert done.stdout.split() == [*emails_of(2), "Completed"]
    assert "my own line" in done.stderr


def test_a_run_does_not_pay_for_a_pandas_that_happens_to_be_installed(shops):
    pytest.importorskip("pandas")
    script = "import sys, siteproof.cli as c; print(c.main(['enrich', 'list.csv', '--stages', 'emails']), *sys.modules)"
    status, *loaded = run_script(script).stdout.splitlines()[-1].split()
    assert (status, "pandas" in loaded) == ("0", False)


def test_a_refusal_is_raised_as_itself(shops):
    script = f"""
        import siteproof
        try:
            {ENRICH.replace("list.csv", "absent.csv")}
        except siteproof.InputError as error:
            print(error)
    """
    assert "absent.csv" in run_script(script).stdout


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_the_run_ends_with_its_caller(shops, made_up_web, monkeypatch, tmp_path, how):
    def runs():
        with Journal(tmp_path / "home") as journal:
            return [(run.status, run.rows_finished) for run in journal.manifests()]

    monkeypatch.setenv("SITEPROOF_TIMEOUT_S", "200")
    publish_shops(made_up_web, 3, {2}).write_csv("list.csv")
    ctrl_c = "signal.signal(signal.SIGINT, signal.default_int_handler)"
    caller = psutil.Popen([sys.executable, "-c", f"import signal; {ctrl_c}; import polars, siteproof; {ENRICH}"])
    wait_until(lambda: runs() == [("running", 2)])
    caller.send_signal(how)
    caller.wait(60)
    assert wait_until(lambda: runs() == [("cancelled", 2)])


@pytest.mark.slow
def test_in_a_jupyter_kernel(shops, monkeypatch, tmp_path):
    from jupyter_client.manager import run_kernel

    monkeypatch.delenv("PREFECT_API_URL")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path / "jupyter"))
    shown = []
    with run_kernel() as kernel:
        for cell in ("import siteproof", f"print(*{ENRICH}['email'])", f"print({ENRICH}.height)"):
            reply = kernel.execute_interactive(cell, timeout=200, output_hook=shown.append)["content"]
            assert reply["status"] == "ok", reply
    assert "".join(message["content"].get("text", "") for message in shown).split() == [*emails_of(2), "2"]


def test_a_pandas_frame_comes_back_as_one_with_its_index(shops):
    pandas = pytest.importorskip("pandas")
    given = pandas.DataFrame({"web": ["maison-0.fr", None, "maison-1.fr"], "ca": [1.5, None, 3]}, index=[7, 8, 9])
    found = siteproof.enrich(given, stages="emails", mapping={"site_web": "web"})
    assert found["email"].dropna().to_dict() == dict(zip([7, 9], emails_of(2), strict=True))
    assert found["ca"].equals(given["ca"])


@pytest.mark.slow
def test_the_manuals_examples_in_an_event_loop(prefect_server, monkeypatch, tmp_path):
    """A notebook's cells run in one. Other companies stand in for the real ones."""
    manual = (Path(__file__).parent.parent / "docs/python.md").read_text()
    examples = "".join(re.findall(r"```python\n(.*?)```", manual.partition("## In a notebook")[0], re.DOTALL))
    for real, made_up in STAND_INS.items():
        examples = examples.replace(real, made_up)

    async def notebook():
        exec(examples, names := {})
        return names

    with demo_world(tmp_path) as world:
        for name, value in world.web.environment().items():
            monkeypatch.setenv(name, value)
        for name, value in world.settings.model_dump(exclude_defaults=True).items():
            if name.endswith("_url"):
                monkeypatch.setenv(f"SITEPROOF_{name.upper()}", value)
        names = asyncio.run(notebook())
    site = names["found"]["site_web"][0]
    assert site == "https://le-fournil-des-remparts.fr/" and names["one"]["site_web"] == site
    assert names["one"]["evidence"]["site_finder"][0]["url"]
    assert "le-fournil-des-remparts.fr" in names["brief"]
    assert names["bakeries"].height and "motif_appel" in names["calls"]
    assert pl.read_csv("clients.csv")["email"].to_list() == ["direction@example.org"]
