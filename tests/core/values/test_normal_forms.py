import pytest

from siteproof.core.values.emails import normal_email
from siteproof.core.values.phones import e164
from siteproof.core.values.sirens import normal_siren


@pytest.mark.parametrize(
    ("written", "normal"),
    [
        (" MAILTO:Jean.Roux@Martin.FR", "jean.roux@martin.fr"),
        ("anne.d’arc@martin.fr", "anne.d'arc@martin.fr"),
        ("a@café.fr", "a@xn--caf-dma.fr"),
        *((text, None) for text in ("andré@martin.fr", "a@martin", "logo@2x.png", "a@b.fr, c@d.fr", "a@é.fr/x", "")),
    ],
)
def test_email(written, normal):
    assert normal_email(written) == normal


@pytest.mark.parametrize(
    ("written", "country", "normal"),
    [
        ("04.78.45.12.90", "FR", "+33478451290"),
        ("+33 (0)6 92 41 87 23", "FR", "+262692418723"),
        ("0033 590 82 45 12", "FR", "+590590824512"),
        ("06 95 41 87 23", "FR", "+33695418723"),
        ("020 7946 0958", "GB", "+442079460958"),
        ("02 511 12 90", "BE", "+3225111290"),
        ("04 78 45 12", "FR", None),
    ],
)
def test_phone(written, country, normal):
    assert e164(written, country) == normal


def test_siren():
    assert {normal_siren(text) for text in ("732 829 320", "73282932000074", "FR44 732829320")} == {"732829320"}
    assert {normal_siren(text) for text in ("732 829 321", "7328293200", "123456782")} == {None}
