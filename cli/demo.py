"""`siteproof demo`."""

import shlex

from rich.console import Console

from ..demo.world import demo_world
from ..flows.runtime.launch import launch
from ..schemas.settings import load_settings
from .progress import run_progress
from .run_display import print_summary


def demo() -> None:
    """Run the pipeline on a dozen made-up companies, with no network.

    The flow, the fetcher and the readers are the real ones. The register, the search engine and the sites are served
    from this process. Results go to a database of their own.
    """
    console = Console(markup=False, highlight=False, soft_wrap=True)
    console.print("These companies and their sites are made up. Nothing leaves this machine.\n", style="bold")
    folder = load_settings().home / "demo"
    with demo_world(folder) as world:
        output = folder / "made-up-companies.enriched.csv"
        run, _ = launch(world.settings, world.list_path, output, fresh=True, display=run_progress)
    assert run.output is not None
    for firm, row in zip(world.listed, run.output.iter_rows(named=True), strict=True):
        console.print(f"{firm.nom}, {firm.ville}", style="bold", end="")
        console.print(f"  ({firm.lesson})", style="dim")
        found = " · ".join(filter(None, (row["site_web"], row["email"], row["telephone"]))) or "no site written"
        console.print(f"  {found}", style="green" if row["site_web"] else "yellow")
        console.print(f"  {row['site_finder_match']} · presence: {row['presence']}")
    console.print()
    print_summary(run.manifest, world.settings)
    console.print(f"\nNext: SITEPROOF_HOME={shlex.quote(str(world.settings.home))} siteproof why Tavernoix")
