"""Runs for tests that only read them: the real engine, without Prefect."""

from siteproof.core.engine.opening import open_enrichment


def work_through(run):
    for frame in run.batches():
        for group in run.plans:
            frame = run.advance(group, frame)
    run.finish()


def recorded(settings, source, stages=None, output=None):
    with open_enrichment(settings, source, output, stages) as run:
        work_through(run)
    return run.manifest
