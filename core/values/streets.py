"""The kinds of French way, for reading and comparing addresses. The patterns are for folded text, in `re` or RE2."""

# INSEE's code for each, and how people write it.
_SPELLINGS = {
    "all": "allee allees", "av": "avenue av ave", "bd": "boulevard bd bld blvd bvd", "che": "chemin chem ch",
    "chs": "chaussee", "cor": "corniche", "crs": "cours", "esp": "esplanade", "imp": "impasse imp", "mte": "montee",
    "pas": "passage", "pl": "place pl", "pro": "promenade", "prv": "parvis", "quai": "quai", "rle": "ruelle",
    "rte": "route rte", "rue": "rue", "sen": "sentier", "sq": "square", "tra": "traverse trs",
}  # fmt: skip
_WRITTEN = {word: code for code, spellings in _SPELLINGS.items() for word in spellings.split()}

# Only for text known to be an address: in prose, "pas" and "pro" are words.
WAY_CODES = _WRITTEN | {code: code for code in _SPELLINGS} | {"r": "rue", "gr": "rue"}
WAY = f"(?:{'|'.join(_WRITTEN)})"
HOUSE_NUMBER = r"\d{1,4}(?:[-/]\d{1,4})? ?(?:(?:bis|ter|quater|[a-fqt])\b)?,?\s?"
# It comes before the kind of way, and may be the whole name: "Grande Rue", "Grand-Place", "Ancien Chemin de Paris".
ADJECTIVE = "(?:grande?|petite?|haute?|basse|vieux|vieille|ancien|ancienne|nouveau|nouvelle)[ '-]{1,2}"
