import pytest

from siteproof.flows.deployments import JOBS_DEPLOYMENT, served_deployments, timetable
from siteproof.schemas.errors import InputError


def test_schedules_follow_the_settings_and_never_overlap(monkeypatch):
    monkeypatch.setenv("SITEPROOF_INBOX_CRON", "30 3 * * *")
    monkeypatch.setenv("SITEPROOF_TIMEZONE", "Indian/Reunion")
    deployments = {deployment.full_name: deployment for deployment in served_deployments()}
    scheduled = {name: deployment for name, deployment in deployments.items() if deployment.schedules}
    assert deployments.keys() - scheduled.keys() == {JOBS_DEPLOYMENT, "audit-site/on-demand"}
    assert {
        name: (d.schedules[0].schedule.cron, d.schedules[0].schedule.timezone) for name, d in scheduled.items()
    } == {
        "inbox/nightly": ("30 3 * * *", "Indian/Reunion"),
        "recheck/weekly": ("0 4 * * 0", "Indian/Reunion"),
        "purge/retention": ("0 6 * * *", "Indian/Reunion"),
        "renew-index/upkeep": ("0 20 * * *", "Indian/Reunion"),
        "sync-sources/monthly": ("0 1 5 * *", "Indian/Reunion"),
    }
    for deployment in scheduled.values():
        assert (deployment.concurrency_limit, deployment.concurrency_options.collision_strategy) == (1, "CANCEL_NEW")
    assert deployments[JOBS_DEPLOYMENT].entrypoint == "siteproof.flows.enrich.enrich_list"


def test_the_index_is_renewed_only_once_there_is_one(tmp_path):
    def is_active():
        return next(d.schedules[0].active for d in served_deployments() if d.full_name == "renew-index/upkeep")

    assert not is_active()
    (tmp_path / "home" / "index.sqlite").touch()
    assert is_active()


def test_nothing_is_erased_on_a_schedule_until_the_operator_gives_one(monkeypatch):
    def schedule():
        (found,) = (d.schedules[0] for d in served_deployments() if d.full_name == "purge/retention")
        return found

    assert schedule().active is False
    monkeypatch.setenv("SITEPROOF_PURGE_CRON", "0 7 * * 1")
    assert (schedule().active, schedule().schedule.cron) == (True, "0 7 * * 1")


@pytest.mark.parametrize(("name", "value"), [("SITEPROOF_SYNC_CRON", "monthly"), ("SITEPROOF_TIMEZONE", "Paris")])
def test_a_bad_schedule_is_refused_by_name(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=f"{name}='{value}'"):
        timetable()
