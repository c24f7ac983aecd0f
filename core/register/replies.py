"""The replies of the API Recherche d'entreprises, and what they say of each establishment."""

from msgspec import Struct

from ..matching.places import communes_for
from .officers import Accounts, Head, Officer, head_among, last_turnover
from .records import SOLE_TRADER, UNKNOWN_DATE, Establishment

_MASKS = ("[NON-DIFFUSIBLE]", "[ND]")


def _shown(value: str | None) -> str:
    return "" if not value or any(mask in value for mask in _MASKS) else " ".join(value.split())


def _listed(*names: str | None) -> str:
    return "|".join(dict.fromkeys(filter(None, map(_shown, names))))


class Site(Struct):
    siret: str | None = None
    est_siege: bool | None = None
    etat_administratif: str | None = None
    statut_diffusion_etablissement: str | None = None
    date_fermeture: str | None = None
    nom_commercial: str | None = None
    liste_enseignes: list[str | None] | None = None
    adresse: str | None = None  # postcode and town included
    code_postal: str | None = None
    commune: str | None = None  # the INSEE code
    libelle_commune: str | None = None
    activite_principale: str | None = None
    activite_principale_naf25: str | None = None


class Unit(Struct):
    siren: str
    nom_complet: str | None = None  # with trade names in brackets
    nom_raison_sociale: str | None = None  # null for a sole trader
    sigle: str | None = None
    nature_juridique: str | None = None
    etat_administratif: str | None = None
    statut_diffusion: str | None = None
    activite_principale: str | None = None
    tranche_effectif_salarie: str | None = None
    date_creation: str | None = None
    date_fermeture: str | None = None
    nombre_etablissements: int | None = None
    nombre_etablissements_ouverts: int | None = None
    siege: Site | None = None
    matching_etablissements: list[Site] | None = None
    dirigeants: list[Officer] | None = None
    finances: dict[str, Accounts | None] | None = None

    @property
    def is_diffusible(self) -> bool:
        return self.statut_diffusion in ("O", None)

    @property
    def head(self) -> Head | None:
        return head_among(self.dirigeants or []) if self.is_diffusible and self.etat_administratif != "C" else None

    @property
    def sites(self) -> list[Site]:
        """Those that matched the search, and the head office wherever it is. A hollow result has none."""
        sites = (*(self.matching_etablissements or ()), self.siege or Site())
        return list({site.siret: site for site in sites if (site.siret or "").startswith(self.siren)}.values())

    def establishments(self) -> list[Establishment]:
        return [self.establishment(site) for site in self.sites]

    def establishment(self, site: Site) -> Establishment:
        name, *bracketed = (_shown(part.strip(" )")) for part in (self.nom_complet or "").split(" ("))
        legal_name = _shown(self.nom_raison_sociale) or name
        is_person = self.nature_juridique == SOLE_TRADER
        # A sole trader's first bracket is a birth surname or a trade name: "ANNE ROY (PETIT)" is not called "PETIT".
        birth_name = f"{name.partition(' ')[0]} {bracketed[0]}" if is_person and name and bracketed else ""
        trade_names = [name for name in bracketed[is_person:] if f"({name})" not in legal_name]
        address, postcode, town = _shown(site.adresse), _shown(site.code_postal), _shown(site.libelle_commune)
        head = self.head
        turnover, year = last_turnover(self.finances or {}) if self.is_diffusible else ("", "")
        return Establishment(
            siret=_shown(site.siret),
            state=_shown(site.etat_administratif),
            diffusion="" if self.is_diffusible and site.statut_diffusion_etablissement in ("O", None) else "P",
            head_office="1" if site.est_siege else "",
            closed_on=_shown(site.date_fermeture or self.date_fermeture),
            signs=_listed(*(site.liste_enseignes or ()), site.nom_commercial),
            street=address.rpartition(postcode)[0].strip() if postcode and postcode in address else address,
            postcode=postcode,
            town=town,
            commune=_shown(site.commune) or next(iter(communes_for(postcode, town)), ""),
            naf=_shown(site.activite_principale),
            legal_name=legal_name,
            birth_name=birth_name,
            trade_names=_listed(self.sigle, *trade_names),
            category=_shown(self.nature_juridique),
            company_state=_shown(self.etat_administratif),
            company_naf=_shown(self.activite_principale),
            headcount=_shown(self.tranche_effectif_salarie),
            created_on=_shown(self.date_creation).replace(UNKNOWN_DATE, ""),
            head_name=head.officer.name if head else "",
            head_role=head.role if head and head.officer.name else "",
            turnover=turnover,
            turnover_year=year,
        )


class Reply(Struct):
    results: list[Unit]
    total_results: int = 0  # clipped at 10,000
    total_pages: int = 0


class Refusal(Struct):
    erreur: str = ""
