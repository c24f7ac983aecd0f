import pytest

from siteproof.core.values.hosts import is_deployment_host, is_webmail, listing_kind, site_key, site_label, site_root


@pytest.mark.parametrize(
    ("host", "kind"),
    [
        ("www.pagesjaunes.fr", "directory"),
        ("fr-fr.facebook.com", "social"),
        ("www.tripadvisor.co.uk", "reviews"),
        ("entreprises.lefigaro.fr", "registry"),
        ("www.lefigaro.fr", "press"),
        ("notfacebook.com", None),
        ("booking.hotel-martin.fr", None),
        ("indeed.wixsite.com", None),
        ("sites.google.com", None),
        ("localhost", None),
    ],
)
def test_listing_kind(host, kind):
    assert listing_kind(host) == kind


def test_webmail_is_told_under_any_suffix_and_never_by_part_of_a_name():
    assert all(map(is_webmail, ["orange.fr", "hotmail.co.uk", "yahoo.fr"]))
    assert not any(map(is_webmail, ["hotel-orange.fr", "live.martin.fr", "martin.fr"]))


@pytest.mark.parametrize(
    ("url", "key", "root", "label"),
    [
        ("https://shop.martin.co.uk/a", "martin.co.uk", "https://shop.martin.co.uk/", "martin"),
        ("https://martin.wixsite.com/pain/contact", "martin.wixsite.com", "https://martin.wixsite.com/pain", "martin"),
        ("http://www.martin.free.fr/a", "martin.free.fr", "http://www.martin.free.fr/", "martin"),
        ("https://sites.google.com/view/jo/a?b", "sites.google.com/view/jo", "https://sites.google.com/view/jo", "jo"),
        ("https://www.wordpress.com/", "wordpress.com", "https://www.wordpress.com/", "wordpress"),
    ],
)
def test_a_tenant_is_a_site_of_its_own(url, key, root, label):
    assert (site_key(url), site_root(url), site_label(url)) == (key, root, label)


def test_deployment_hosts_are_not_site_builders():
    assert is_deployment_host("martin.vercel.app")
    assert not is_deployment_host("martin.wixsite.com")


def test_a_public_suffix_that_has_a_site_is_one_site_with_or_without_www():
    assert site_key("https://www.experts-comptables.fr/") == site_key("experts-comptables.fr")
    assert site_key("https://www.martin.experts-comptables.fr/") == "martin.experts-comptables.fr"
