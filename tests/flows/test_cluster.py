import polars as pl
import pytest

from tests.support.cluster import dask_cluster
from tests.support.shops import emails_of, publish_shops, start_command, wait_until


@pytest.mark.slow
def test_a_cluster_gives_a_local_runs_results_even_if_a_worker_is_killed(
    made_up_web, prefect_server, tmp_path, monkeypatch
):
    monkeypatch.setenv("SITEPROOF_TIMEOUT_S", "200")
    publish_shops(made_up_web, 40, held_back := set()).write_csv("list.csv")
    enrich = ("enrich", "list.csv", "--stages", "emails,presence", "--fresh", "-o")
    assert start_command(*enrich, "local.csv").wait() == 0

    held_back.update(range(20, 40))
    made_up_web.requests.clear()
    with dask_cluster(tmp_path, 2) as (address, workers):
        monkeypatch.setenv("SITEPROOF_DASK_ADDRESS", address)
        command = start_command(*enrich, "cluster.csv")
        wait_until(
            lambda: command.poll() is not None or sum(url.endswith(".fr/") for url in made_up_web.requests) >= 20
        )
        assert len(list(tmp_path.glob("w?/**/pages.sqlite"))) == 2, command.communicate()[0]
        workers[0].kill()
        held_back.clear()
        printed = command.communicate(timeout=180)[0]
    assert command.returncode == 0, printed
    assert pl.read_csv("cluster.csv")["email"].to_list() == emails_of(40)
    assert (tmp_path / "cluster.csv").read_bytes() == (tmp_path / "local.csv").read_bytes()
    assert not list(tmp_path.glob("w1/**/pages.sqlite"))
