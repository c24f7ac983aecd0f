"""The `emails` stage: the company's own addresses, as its site shows them. Never a guessed one."""

from ...core.engine.stage import SiteStage
from .checking import check_email
from .reading import read_emails

STAGE = SiteStage(name="emails", read=read_emails, check=check_email)
