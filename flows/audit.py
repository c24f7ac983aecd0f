"""The audit flows: a brief on one site, or on each site of a list."""

from pathlib import Path

from prefect import flow, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.runtime import flow_run
from prefect.task_runners import ThreadPoolTaskRunner

from ..core.disk.files import file_hash
from ..core.engine.record import recorded_run
from ..core.values.text import words
from ..core.values.urls import site_url
from ..schemas.columns import COMPANY_COLUMNS
from ..schemas.errors import SiteproofError
from ..schemas.manifest import Manifest
from ..schemas.records import Company
from ..schemas.settings import Settings, load_settings
from ..tasks.audit import steps
from ..tasks.audit.dump import site_name
from ..tasks.audit.target import audited_url, check_brief_path
from ..tasks.audit.wording import Lang

_SITES_AT_ONCE = 4

gather = task(name="crawl", cache_policy=NO_CACHE, persist_result=False)(steps.gather)
assess = task(name="findings and reviews", cache_policy=NO_CACHE, persist_result=False)(steps.assess)
write = task(name="gate", cache_policy=NO_CACHE, persist_result=False)(steps.write)


def _settings(offline: bool) -> Settings:
    return load_settings(offline=True) if offline else load_settings()


def _site_run_name() -> str:
    url = site_url(flow_run.get_parameters()["url"])
    return f"audit {site_name(url)}" if url else "audit"


@flow(name="audit-site", flow_run_name=_site_run_name, persist_result=False)
def audit_site(
    url: str, lang: Lang = "en", write_to: Path | None = None, source: Path | None = None, offline: bool = False
) -> Manifest:
    """Write a brief on the site at `url`. Without `write_to` it is kept in the home folder, and shown as an artifact.

    `source` is an evidence dump or a saved site's folder, to read in place of the live site.
    """
    settings, url = _settings(offline), audited_url(url)
    path = write_to or steps.kept_brief_path(settings, url, lang)
    manifest = Manifest(run_id=str(flow_run.get_id()), kind="audit", name=site_name(url), rows=1)
    manifest.output_path = str(path.absolute())
    with recorded_run(settings, manifest):
        check_brief_path(path, source)
        dump = gather(settings, Company(site_web=url), source)
        manifest.details["crawl_revision"] = dump.revision
        brief = write(assess(settings, manifest.run_id, dump, lang), path, manifest)
        manifest.output_hash, manifest.rows_done = file_hash(path), {"sites": 1}
    if write_to is None:
        create_markdown_artifact(brief, key="-".join(["brief", *words(manifest.name), lang]), description=manifest.name)
    return manifest


@task(cache_policy=NO_CACHE, persist_result=False, task_run_name="{path.stem}")
def audit_row(settings: Settings, row: dict[str, str], lang: Lang, path: Path, manifest: Manifest) -> None:
    check_brief_path(path, None)
    dump = steps.gather(settings, Company(**{name: row[name] for name in COMPANY_COLUMNS if name in row}))
    steps.write(steps.assess(settings, manifest.run_id, dump, lang, row), path, manifest)
    manifest.details[path.name] = dump.revision


@flow(
    name="audit-list",
    flow_run_name="audit {list_path.name}",
    persist_result=False,
    task_runner=ThreadPoolTaskRunner(_SITES_AT_ONCE),
)
def audit_list(list_path: Path, write_to: Path, lang: Lang = "en", offline: bool = False) -> Manifest:
    """Write one brief for each site of a list, in the folder `write_to`. One failure does not stop the rest."""
    from ..tasks.audit.site_list import sites_in  # loads Polars, which one site does not need

    settings = _settings(offline)
    manifest = Manifest(run_id=str(flow_run.get_id()), kind="audit", name=list_path.name)
    manifest.input_path, manifest.output_path = str(list_path.absolute()), str(write_to.absolute())
    with recorded_run(settings, manifest):
        sites = sites_in(settings, list_path)
        manifest.rows, manifest.input_hash = len(sites), file_hash(list_path)
        write_to.mkdir(parents=True, exist_ok=True)
        futures = {
            name: audit_row.submit(settings, row, lang, write_to / name, manifest) for name, row in sites.items()
        }
        results = {name: future.result(raise_on_failure=False) for name, future in futures.items()}
        failures = [f"{name}: {error}" for name, error in results.items() if error is not None]
        manifest.rows_done = {"sites": len(sites) - len(failures)}
        if failures:
            raise SiteproofError("\n".join([f"{len(failures)} of {len(sites)} briefs were not written:", *failures]))
    return manifest
