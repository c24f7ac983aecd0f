"""What `site_finder_match` can say, and why a candidate can lose."""

BY_SIREN = "SIREN vérifié sur le site"
BY_NAME_AND_ADDRESS = "nom + adresse vérifiés sur le site"
BY_CHAIN_PAGE = "nom + adresse vérifiés sur sa page du site de l'enseigne"
BY_NAME = "nom vérifié sur le site"
BY_EXACT_DOMAIN = "nom exact (site injoignable)"
PROOFS = (BY_SIREN, BY_NAME_AND_ADDRESS, BY_CHAIN_PAGE, BY_NAME, BY_EXACT_DOMAIN)  # strongest first

NO_NAME = "pas de nom à chercher"
NOT_FOUND = "aucun site prouvé"
NOT_FOUND_WITHOUT_SEARCH = "aucun site prouvé (sans recherche)"
AMBIGUOUS = "plusieurs sites au même nom"
SEARCH_UNAVAILABLE = "recherche indisponible"
UNFINISHED = "vérification incomplète (candidat injoignable)"

# Why a given site is not read. Evidence of the kind `owner` says whose it is.
OTHER_COMPANY = "site d'une autre entreprise"
TAKEN_OVER = "domaine repris par un tiers (jeux d'argent, publicité)"
SAME_NAME_ELSEWHERE = "site d'une entreprise du même nom, située ailleurs"
SEEMS_ANOTHERS = "site apparemment d'une autre entreprise"
NO_LONGER_NAMED = "le domaine porte le nom de l'entreprise, mais pas ses pages"
NOT_TIED = "rien ne rattache ce site à l'entreprise"
LEAVES = "redirige vers le site d'un tiers"
STRANGERS = (OTHER_COMPANY, TAKEN_OVER, LEAVES)  # proved; the others are doubts
NOT_THE_COMPANYS = (*STRANGERS, SAME_NAME_ELSEWHERE, SEEMS_ANOTHERS, NO_LONGER_NAMED, NOT_TIED)
REJECTED = "site rejeté par une correction"

# What a check adds.
CORRECTED = "site corrigé à la main"
MOVED = "redirige vers le nouveau site de l'entreprise"
UNVERIFIED = "site non vérifié"

# In evidence only.
LISTING = "annuaire, réseau social ou plateforme"
NOT_NAMED = "le site ne porte pas ce nom"
SOMEONE_ELSES_SITE = "page sur le site d'un tiers"
OTHER_SIREN = "SIREN d'une autre entreprise"
SIREN_WITHOUT_NAME = "SIREN de la ligne, mais ni le site ni le registre ne portent son nom"
NAMESAKE = "homonyme situé ailleurs"
MAYBE_NAMESAKE = "même nom et même ville, sans preuve de la même adresse"
NAME_TOO_COMMON = "nom seul, pas assez distinctif"
MAYBE_PRIVATE = "nom seul, et rien n'indique le site d'une entreprise"
PAGES_UNREAD = "pages inaccessibles"
OUTRANKED = "un autre site est mieux prouvé"
