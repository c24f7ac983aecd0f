"""The last check on a composed brief, and the only code that writes one."""

import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

from ...core.disk.files import replacing
from ...schemas.errors import SiteproofError
from .brief import Audit, sections_of, stamp
from .claims import forbidden_claims, own_words
from .projection import verdict_bar
from .target import manifest_path

_MARKUP = re.compile(r"[<>\[\]`\\]|://")


class GateError(SiteproofError):
    """The brief broke a rule, and was not written."""


def problems_in(text: str, audit: Audit) -> Iterator[str]:
    """Limits and vendors are worked out again from the evidence, not taken from whoever composed the text."""
    crawl = audit.dump.crawl
    vendors = [tool.name for tool in crawl.tools]
    sections = {f"## {heading}": name for name, heading in sections_of(audit).items()}
    section, filled = "", set[str]()
    for number, line in enumerate(text.splitlines(), 1):
        if line in sections:
            section = sections[line]
            continue
        if line.strip():
            filled.add(section)
        said = own_words(line)
        problems = forbidden_claims(said, vendors, may_judge=verdict_bar(section, crawl) is None)
        if _MARKUP.search(said) or (number > 1 and said.startswith("#")):
            problems.append("markup outside a quotation")
        yield from (f"line {number}: {problem}: {line[:200]!r}" for problem in problems)
    yield from (f"section missing or empty: {heading!r}" for heading, name in sections.items() if name not in filled)
    if stamp(audit) not in text:
        yield "the run ID, date and crawl revision are missing"


def publish(text: str, audit: Audit, path: Path) -> None:
    """Writes the brief and its manifest. On a failure, neither file is touched."""
    if problems := list(problems_in(text, audit)):
        raise GateError("\n  ".join([f"The brief failed its checks, so {path} was left as it was:", *problems]))
    content = text.encode()
    manifest = {
        "run_id": audit.run_id,
        "date": audit.today.isoformat(),
        "site": audit.dump.crawl.site,
        "lang": audit.lang,
        "crawl_revision": audit.dump.revision,
        "pages_fetched": len(audit.dump.crawl.pages),
        "urls_discovered": audit.dump.crawl.discovered,
        "brief_sha256": hashlib.sha256(content).hexdigest(),
        "reviews": {name: {"status": r.status, "problems": r.problems} for name, r in audit.reviews.items()},
    }
    # Both drafts are whole before either takes its place. A crash between the two renames shows as a wrong hash.
    with replacing(manifest_path(path)) as manifest_draft, replacing(path) as brief_draft:
        manifest_draft.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
        brief_draft.write_bytes(content)
