import pytest
from hypothesis import given
from hypothesis import strategies as st

from siteproof.core.extract.attribution import Speaker, passages, speaker_at
from siteproof.core.extract.page_text import Zone, page_text
from tests.core.extract.pages import notice, page_of

# Each marker stands for a contact detail, and says whose it is.
MARKERS = {f"={speaker.name}": speaker for speaker in Speaker}
PROSE = (
    "<p>" + "Toute reproduction, même partielle, des éléments présentés est soumise à un accord écrit. " * 3 + "</p>"
)

NOTICES = [
    "<h2>Éditeur</h2><p>=OWNER</p><h2>Hébergement</h2><p>Nuagix</p><p>=HOST</p><h2>Cookies</h2><p>=OWNER</p>",
    "<h2>Hébergeur</h2><h3>Nuagix SAS</h3><p>Siège social : =HOST</p><h2>La société</h2><p>=OWNER</p>",
    "<p><b>HÉBERGEMENT DU SITE</b></p><p>Raison sociale : Nuagix</p><p>=HOST</p><p><b>ÉDITEUR</b></p><p>=OWNER</p>",
    "<p>Le site est édité par Martin, =OWNER. Il est hébergé par Nuagix, dont le siège est à Lille. Tél. =HOST. "
    "Le site a été conçu et réalisé par Pixel, =AGENCY. Pour toute question, écrivez à =OWNER.</p>",
    "<p>Propriétaire : Martin =OWNER<br>Créateur : Pixel =AGENCY<br>Responsable publication : =OWNER<br>"
    "Webmaster : =AGENCY<br>Hébergeur : Nuagix =HOST<br>Délégué à la protection des données : =OWNER</p>",
    "<table><tr><th>Société</th><td>=OWNER</td><tr><th>Réalisation</th><td>Pixel</td><td>=AGENCY</td>"
    "<tr><th>Hébergeur</th><td>=HOST</td><tr><th>Directeur de publication</th><td>=OWNER</td></table>",
    "<p>Création du site internet :</p><p>Pixel</p><p>4 quai Vert</p><p>SIRET =AGENCY</p>",
    "<h2>Crédits</h2><p>Pixel, =AGENCY</p>",
    "<h2>Conception graphique et développement</h2><p>Pixel, =AGENCY</p>",
    "<h2>3. Réalisation &amp; hébergement</h2><p>Pixel, =AGENCY</p>",
    "<h2>Qui a créé ce site ?</h2><p>Ce site a été créé par l'agence Pixel.</p><p>=AGENCY</p>",
    "<h2>Éditeur et hébergeur</h2><p>Martin =OWNER</p><p>Hébergé chez Nuagix =HOST</p>",
    "<p>Martin, déclaré à la CNIL sous le n° 12.<br>SIRET =OWNER</p>",
    "<p>Vous pouvez saisir la CNIL, =REGULATOR, en ligne. Notre adresse est =OWNER</p>",
    "<p>Vous pouvez saisir la CNIL :</p><p>3 place de Fontenoy</p><p>=REGULATOR</p>",
    "<h2>Litiges</h2><p>Écrivez au service client, =OWNER. Sinon, saisissez le médiateur Accordia, =MEDIATOR</p>",
    "<h2>Assurance professionnelle</h2><p>Sérénia, =OTHER</p><h2>Contact</h2><p>=OWNER</p>",
    f"<p>Site hébergé par Nuagix, =HOST</p>{PROSE}<p>=OWNER</p>",
    "<p>Hébergeur : Nuagix =HOST</p><p>4 - Vos droits</p><p>=OWNER</p>",
    "<p>Hébergeur : Nuagix =HOST</p><p>Contact</p><p>=OWNER</p>",
    "<h2>Hébergeur</h2><p>=HOST</p><footer>=OWNER</footer>",
    '<h2>Hébergeur</h2><p>Nuagix, rue Basse, =HOST</p><div class="site-footer"><p>=OWNER</p></div>',
    "<h2>Hébergeur</h2><p>=HOST</p><div>© 2024 Martin =OWNER</div>",
    "<p>Martin =OWNER</p><p>OVH SAS<br>=HOST</p>",
    "<p>Martin =OWNER</p><p>Le prestataire assurant le stockage direct et permanent est Nuagix, =HOST</p>",
    "<p>Martin, agence de communication, =OWNER</p>",
    "<p>Activité : création de jardins</p><p>SIRET =OWNER</p><p>Date de création : 2004</p><p>=OWNER</p>",
    "<h2>Martin Création</h2><p>SIRET =OWNER</p><p>Roux Assurances</p><p>=OWNER</p>",
    "<h2>Édition et hébergement</h2><p>Martin =OWNER</p><h2>Article 2 : Hébergement</h2><p>=HOST</p>",
    "<li>Hébergement</li><li>=OWNER</li><h1>Mentions légales</h1><h2>À propos de l'hébergement</h2><p>=HOST</p>",
    "<h2>Hébergeur</h2><p>Nuagix, service exploité par Cumulus SAS, =OTHER</p>",
    "<p>Camping Martin</p><p>Activité : hébergement</p><p>SIRET =OWNER</p>",
    "<p>Dr Martin, inscrit à l'Ordre des médecins sous le n° 12, SIRET =OWNER</p>",
    "<p>Propriétaire : Roux SARL, =OWNER</p><p>Éditeur : Paul Durand, =AGENCY</p><p>Hébergeur : =HOST</p>",
    "<h2>Éditeur du site</h2><p>Paul Durand<br>=AGENCY</p><h2>Propriétaire du site</h2><p>Roux<br>=OWNER</p>",
    "<p>Propriétaire : Roux SARL</p><p>Éditeur : Paul Roux, =OWNER</p>",
    "<p>Propriétaire : Paul Roux</p><p>Éditeur : SARL Martin, =OWNER</p>",
    "<h2>Éditeur</h2><p>Paul Durand<br>=AGENCY<br>APE 6201Z</p><h2>Vos données</h2><p>=OWNER</p>",
    "<h2>Éditeur</h2><p>Paul Martin, freelance<br>=OWNER</p>",
    "<h2>Éditeur</h2><p>Roux SARL, =OWNER<br>Webmaster : Paul Durand, freelance, =AGENCY</p>",
    "<h4>Propriétaire du site Boiséa :</h4><p>Roux =OWNER</p><h4>Éditeur du site Boiséa :</h4><p>Pixel =AGENCY</p>",
    "<h2>Éditeur</h2><p>Paul Durand<br>=OWNER<br>APE 6201Z</p><h2>Directeur de la publication</h2><p>Paul Durand</p>",
    "<h2>Who we are</h2><p>=OWNER</p><p>You may complain to the Information Commissioner's Office on =REGULATOR</p>",
]
OTHER_PAGES = [
    "<h2>Hébergement</h2><p>Nos chalets : =OWNER</p>",
    "<h2>Hébergement :</h2><p>Vous serez hébergés chez l'habitant. Réservez au =OWNER</p>",
    "<p>Soins réalisés par Marie, =OWNER</p>",
    "<h2>Création de site internet</h2><p>Appelez =OWNER</p>",
    "<footer>© Martin =OWNER | Réalisé par Pixel =AGENCY | =OWNER</footer>",
    "<footer><p>Website designed by Pixel =AGENCY</p><p>=OWNER</p></footer>",
    "<footer><p>Fièrement propulsé par WordPress</p><p>=OWNER</p></footer>",
    "<footer><p>Hébergeur : Nuagix<br>8 rue Basse<br>=HOST</p></footer>",
    "<h2>Nos partenaires</h2><p>Scierie Roux, =OTHER</p><h2>Nous écrire</h2><p>=OWNER</p>",
    "<footer><a>Accueil</a><li>Nos partenaires</li><li>Plan du site</li><p>=OWNER</p></footer>",
    "<p>Nos chalets</p><h2>Mentions légales</h2><p>=OWNER</p><h3>Hébergement</h3><p>=HOST</p>",
]


@pytest.mark.parametrize("page", [*map(notice, NOTICES), *map(page_of, OTHER_PAGES)], ids=lambda page: page.source[:90])
def test_each_detail_goes_to_its_speaker(page):
    text = page_text(page)
    hits = [
        (at, speaker)
        for marker, speaker in MARKERS.items()
        for at in range(len(text.text))
        if text.text.startswith(marker, at)
    ]
    assert hits
    assert [speaker_at(text, at) for at, _ in hits] == [speaker for _, speaker in hits]
    for passage in passages(page):
        assert all(passage.speaker is speaker for marker, speaker in MARKERS.items() if marker in passage.text)


def test_passages_carry_their_zone_and_nothing_unseen():
    page = page_of(
        "<title>T</title><h1>Martin</h1><script>var a='<p>x</p>'</script><!-- <p>y --><footer>Bas</footer><p>Fin"
    )
    assert [(p.text, p.zone, p.is_heading) for p in passages(page)] == [
        ("Martin", Zone.BODY, True),
        ("Bas", Zone.FOOTER, False),
        ("Fin", Zone.BODY, False),
    ]


@given(
    st.lists(
        st.sampled_from(
            ["<p>", "<h2>", "<br>", "<footer>", " hébergeur ", " éditeur ", " CNIL ", " : ", " | ", " mot "]
        )
    )
)
def test_passages_hold_every_word_once(pieces):
    page = notice("".join(pieces))
    shown = [piece.strip() for piece in pieces if piece[0] != "<"]
    assert " ".join(passage.text for passage in passages(page)).split() == shown
