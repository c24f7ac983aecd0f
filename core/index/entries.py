"""What the index keeps of one domain."""

import hashlib
import zlib

import msgspec

from ..extract.page_kind import PageKind
from ..proof.records import SiteFacts
from ..values.hosts import site_root

# An entry's state is one of these, or any reason for which a site cannot be read. They are French, like reasons.
LIVE = PageKind.SITE.value
REDIRECTS = "redirige vers un autre domaine"
BROKE_READER = "erreur interne à la lecture"

# Entries are too short to compress well alone. Changing this makes those already stored unreadable.
_COMMON_TEXT = (
    "Conception et réalisation Directeur de la publication Responsable Propriétaire Le présent site est édité par "
    "la société au capital de euros immatriculée au RCS de sous le numéro dont le siège social est situé TVA "
    "intracommunautaire Politique de confidentialité Bienvenue Restaurant Hôtel France Paris boulevard avenue chemin "
    "route place rue de la Saint-SARL SAS SIREN SIRET Siège social : Adresse : Téléphone : Tél. +33 Accueil - "
    "Copyright © 20 Tous droits réservés Mentions légales WordPress /contact/ /mentions-legales/ .com/ .fr/ "
    "https://www. titre du site éditeur du site"
).encode()


class Entry(msgspec.Struct, frozen=True, array_like=True, gc=False):
    url: str  # the site's root
    state: str
    read_at: int
    is_whole: bool = True  # False if a page that might have said more was not read
    facts: SiteFacts | None = None
    software: str | None = None
    builder: str | None = None
    leads_to: str | None = None  # the root of the site that it redirects to
    terms: str = ""  # what it is found by. Kept, because the full-text index needs them to remove it

    @property
    def domain(self) -> str:
        return domain_at(self.url)


_encode, _decode = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(Entry).decode


def domain_at(url: str) -> str:
    """The same for every spelling of a site's address, in normal form: its host, and its folder on a platform."""
    authority, _, folder = site_root(url).partition("//")[2].partition("/")
    return f"{authority.partition(':')[0].removeprefix('www.')}/{folder}".rstrip("/")


def key_of(domain: str) -> int:
    """A hash, so that a domain can be known as already read when nothing of it may be kept."""
    return int.from_bytes(hashlib.blake2b(domain.encode(), digest_size=8).digest(), signed=True)


def pack(entry: Entry) -> bytes:
    packer = zlib.compressobj(wbits=-13, memLevel=5, zdict=_COMMON_TEXT)
    return packer.compress(_encode(entry)) + packer.flush()


def unpack(packed: bytes) -> Entry:
    return _decode(zlib.decompressobj(-13, _COMMON_TEXT).decompress(packed))
