import pytest

from siteproof.core.sources.sync import refresh


@pytest.fixture
def settings(made_up_web):
    return made_up_web.settings(contact="ops@agence.fr")


@pytest.fixture
def import_file(settings, tmp_path):
    def run(name, content, filename="given.csv", force=False):
        (tmp_path / filename).write_bytes(content)
        return refresh(settings, name, [tmp_path / filename], force)

    return run
