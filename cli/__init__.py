"""The command line. A command's module is imported only when it runs, which keeps `--help` quick."""

import io
import logging
import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from ..schemas.errors import InputError, SiteproofError

CANCELLED = 130
COMMANDS = {
    "enrich": "Find and prove the register entry, website and contacts of each company in a list.",
    "demo": "Run the pipeline on a dozen made-up companies, with no network.",
    "find": "Answer for one company, with the evidence.",
    "companies": "Build a list of companies from the register.",
    "prospects": "Rank the companies worth calling, each with its reason.",
    "audit": "Write a factual brief on a site.",
    "why": "Show the evidence behind a verdict.",
    "correct": "Correct or reject a company's site, e-mail, phone or SIREN, for good.",
    "review": "Draw a sample of a run for a person to mark, and score its precision.",
    "runs": "List the runs, or show one's manifest.",
    "sql": "Run a read-only query on the results.",
    "export": "Write a run's rows, finished or not.",
    "sources": "Show or refresh the local data sets.",
    "index": "Read every known domain once, so that sites are found by look-up.",
    "serve": "Start the Prefect UI, the schedules, the jobs API and the evidence pages.",
    "doctor": "Try each configured service and exit, and say what to fix.",
    "forget": "Erase a contact or a company, and never collect it again.",
    "purge": "Erase what is past the retention limit.",
    "backup": "Write everything that cannot be fetched again to one file.",
    "restore": "Fill an empty home folder from a backup.",
}


def _version() -> str:
    from ..schemas.settings import VERSION

    return VERSION


def application() -> App:
    app = App(
        name="siteproof",
        help="Find and prove the register entry, website and contacts of French companies.",
        help_format="plaintext",
        version=_version,
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for position, (name, summary) in enumerate(COMMANDS.items()):
        app.command(f"siteproof.cli.{name}:{name}", name=name, help=summary, sort_key=position)
    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """A command returns its exit status, or None for 0."""
    logging.raiseExceptions = False  # or Prefect writes to the terminal about each log line that it could not send
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal without accents must not fail a run
    try:
        return int(application()(arguments, exit_on_error=False) or 0)
    except CycloptsError:  # already printed
        return InputError.exit_status
    except BrokenPipeError:  # piped to `head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (SiteproofError, OSError) as error:
        print(f"siteproof: {error}", file=sys.stderr)
        return getattr(error, "exit_status", 1)
    except KeyboardInterrupt:
        return CANCELLED
