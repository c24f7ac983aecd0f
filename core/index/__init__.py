"""The site index: who publishes each domain, read once and then looked up."""

from pathlib import Path


def index_path(home: Path) -> Path:
    """The file exists once `siteproof index` has run."""
    return home / "index.sqlite"
