"""Reasons that more than one stage writes or reads. A stage's own reasons live beside it."""

ALREADY_FILLED = "déjà présent"
SITE_ALREADY_FILLED = "site déjà présent"
JOINED = "fourni par l'open data"
CORRECTED = "corrigé par un utilisateur"
REJECTED = "rejeté par un utilisateur"
WITHDRAWN = "retiré à la suite d'une correction"
UNDONE = "correction annulée"
BY_A_PERSON = (CORRECTED, REJECTED, WITHDRAWN, UNDONE)
UNUSABLE_ROW = "ligne sans nom, identifiant ni site"
NOT_PROCESSED = "non traité (exécution interrompue)"
FAILED_TWICE = "échec après deux essais"
BROKE_CONTRACT = "résultat non conforme écarté"
OPPOSED = "opposition enregistrée"

# Written by `sirene`. Every later stage skips these rows and repeats the reason.
CLOSED = "entreprise fermée"
NOT_DIFFUSIBLE = "entreprise non diffusible"
NO_CONTACT = (CLOSED, NOT_DIFFUSIBLE, OPPOSED)
REGISTER_UNAVAILABLE = "registre indisponible"
# The company may be closed or non-diffusible, so contacts wait until the register answers.
STATUS_UNKNOWN = "en attente du registre"
