import pytest

from siteproof.demo.web import Host, MadeUpWeb


@pytest.fixture(scope="module")
def serve(tmp_path_factory):
    """serve(handler) gives the settings under which that handler is the register's API."""
    with MadeUpWeb(tmp_path_factory.mktemp("api")) as made_up:

        def start(handler, **overrides):
            made_up.hosts["127.0.0.1"] = Host(handler=handler)
            url = f"http://127.0.0.1:{made_up.http_port}"
            return made_up.settings(**{"sirene_api_url": url, "sirene_api_rate": 5000} | overrides)

        yield start
