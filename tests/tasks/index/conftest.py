import pytest

from siteproof.tasks.index.indexing import open_indexing


@pytest.fixture
def run_index(made_up_web, tmp_path):
    """run_index("a.fr", "b.fr") reads them with real workers, and without Prefect."""

    def run(*domains, limit=None, is_scheduled=False, **settings):
        (path := tmp_path / "domains.txt").write_text("\n".join(domains))
        settings = made_up_web.settings(**{"workers": 1} | settings)
        with open_indexing(settings, [path] if domains else [], limit, is_scheduled=is_scheduled) as indexing:
            indexing.list_domains()
            indexing.read_domains()
        return indexing.manifest

    return run
