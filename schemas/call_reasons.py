"""Why a web agency would ring a company, and in which order. Each reason is something that was observed."""

from enum import StrEnum


class CallReason(StrEnum):
    """The values are written in `motifs`. Within a rank, the order here is that of the sentence."""

    DEAD_DOMAIN = "domaine_inexistant"
    DEAD_SITE = "site_disparu"
    PARKED = "domaine_parque"
    SUSPENDED = "site_suspendu"
    SOMEONE_ELSES = "domaine_d_un_tiers"
    SOCIAL_PAGE_ONLY = "reseau_social_seul"
    DIRECTORY_PAGE_ONLY = "annuaire_seul"
    ATTESTED_ABSENCE = "absence_attestee"
    UNDER_CONSTRUCTION = "site_en_construction"
    NO_HTTPS = "sans_https"
    OLD_TLS = "tls_ancien"
    NO_MOBILE_LAYOUT = "sans_mobile"
    NO_CONTACT_DETAILS = "sans_coordonnees"
    CERTIFICATE_EXPIRING = "certificat_a_echeance"
    END_OF_LIFE = "logiciel_en_fin_de_vie"
    NO_LEGAL_NOTICE = "sans_mentions_legales"
    OLD_COPYRIGHT = "copyright_ancien"
    HEAVY_HOME_PAGE = "accueil_lourd"

    @property
    def rank(self) -> int:
        """What `motif_rang` holds: 1 is rung first."""
        order = list(CallReason)
        return sum(order.index(first) <= order.index(self) for first in _FIRST_OF_EACH_RANK)


_FIRST_OF_EACH_RANK = (
    CallReason.DEAD_DOMAIN,
    CallReason.SOCIAL_PAGE_ONLY,
    CallReason.ATTESTED_ABSENCE,
    CallReason.UNDER_CONSTRUCTION,
    CallReason.CERTIFICATE_EXPIRING,
)
CODE_SEPARATOR, PROOF_SEPARATOR = ";", " | "  # in `motifs` and in `motif_preuve`
