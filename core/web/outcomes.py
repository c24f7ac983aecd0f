"""How a request to a site can end."""

from dataclasses import dataclass
from enum import StrEnum

from .faults import Fault
from .page import Page


class Outcome(StrEnum):
    """The values are written in reasons and evidence."""

    ANSWERED = "réponse reçue"  # with any HTTP status
    NO_SUCH_NAME = "nom de domaine inexistant"
    DNS_FAILURE = "résolution DNS impossible"
    TIMEOUT = "délai dépassé"
    CONNECTION_FAILED = "connexion impossible"
    TLS_ERROR = "certificat ou TLS invalide"
    REDIRECT_LOOP = "boucle de redirections"
    REFUSED_ADDRESS = "adresse non publique refusée"
    BARRED_BY_ROBOTS = "interdit par robots.txt"
    BAD_URL = "adresse web invalide"
    OPPOSED = "opposition enregistrée"
    NO_EXIT = "aucune sortie disponible"
    NETWORK_DOWN = "réseau indisponible"  # also behind a captive portal
    OFFLINE = "hors ligne"  # by the operator's choice


OUR_FAULTS = {Outcome.NO_EXIT: Fault.EXIT, Outcome.NETWORK_DOWN: Fault.NETWORK}
# These may end otherwise next time, so no verdict resting on one is remembered.
PASSING = frozenset({Outcome.DNS_FAILURE, Outcome.TIMEOUT, Outcome.CONNECTION_FAILED, Outcome.OFFLINE, *OUR_FAULTS})


def is_passing_status(status: int) -> bool:
    return status in (408, 429) or status >= 500


class UnansweredError(Exception):
    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome.value)
        self.outcome = outcome


@dataclass(frozen=True, slots=True)
class Fetch:
    url: str  # as asked
    final_url: str  # where the redirects led
    outcome: Outcome
    page: Page | None = None  # set when the outcome is ANSWERED, whatever the status
    is_accepted: bool = False  # a real page, although its status says otherwise

    @property
    def status(self) -> int | None:
        return self.page.status if self.page else None

    @property
    def ok(self) -> bool:
        return self.page is not None and (200 <= self.page.status < 300 or self.is_accepted)

    @property
    def incomplete(self) -> bool:
        """Whether this is "could not look" rather than an answer."""
        return is_passing_status(self.page.status) if self.page else self.outcome in PASSING

    @property
    def summary(self) -> str:
        return f"HTTP {self.page.status}" if self.page else self.outcome.value
