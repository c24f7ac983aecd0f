"""A salesperson's jobs, in a French browser at desktop and phone width. SCREENSHOTS=folder saves each screen."""

import os
import shutil
from pathlib import Path

import polars as pl
import pytest

from tests.service.serving import stalled_list

pytestmark = pytest.mark.slow
playwright = pytest.importorskip("playwright.sync_api")

SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 800}, "device_scale_factor": 1.25},
    "phone": {"viewport": {"width": 375, "height": 700}, "device_scale_factor": 1.5, "is_mobile": True},
}
WAIT_MS = 240_000


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture(params=SCREENS)
def screen(request):
    return request.param


@pytest.fixture
def page(browser, service, screen):
    """Signed in by the printed link. Any script error, or any request to another host, fails the test."""
    asked, errors = [], []
    with browser.new_context(locale="fr-FR", **SCREENS[screen]) as context:
        context.set_default_timeout(60_000)
        context.on("request", lambda request: asked.append(request.url))
        context.on("weberror", lambda error: errors.append(error.error))
        context.add_init_script("window.print = () => { window.wasPrinted = true }")
        page = context.new_page()
        page.goto(service.link)
        yield page
    assert not errors
    assert not [url for url in asked if not url.startswith(("http://127.0.0.1:", "data:", "blob:"))]


@pytest.fixture
def fits(screen):
    """Checks that nothing is off the side of the screen."""

    def check(page, name):
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder) / f"{name}-{screen}.png", full_page=True)
        assert page.evaluate("document.documentElement.scrollWidth") <= SCREENS[screen]["viewport"]["width"], name

    return check


def download(page, selector):
    with page.expect_download() as started:
        page.click(selector)
    content = started.value.path().read_bytes()
    is_workbook = started.value.suggested_filename.endswith(".xlsx")
    return pl.read_excel(content) if is_workbook else pl.read_csv(content, infer_schema=False)


def file(name, text):
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode()}


def test_from_a_trade_and_a_department_to_a_call_list_and_a_printed_sheet(page, fits):
    fits(page, "home")
    page.get_by_label("Métier").fill("plombier")
    page.click("text=Préparer la liste d’appels")
    assert page.inner_text("#prospects .problem") == "Indiquez un département ou une commune."
    page.get_by_label("Département").fill("53")
    page.click("text=Préparer la liste d’appels")
    page.wait_for_selector("#notices .chart")
    fits(page, "waiting")
    page.wait_for_selector("h1 .completed", timeout=WAIT_MS)
    fits(page, "prospects")

    calls = download(page, "#download")
    assert calls["nom"].to_list() == page.locator("#calls a.strong").all_inner_texts()
    first = calls.row(0, named=True)
    assert first["telephone"]
    playwright.expect(page.locator("#calls .reason").first).to_contain_text(first["motif_appel"])
    assert calls["groupe"].unique(maintain_order=True).to_list() == ["à appeler", "aucun site trouvé"]

    with page.expect_popup() as opened:
        page.click("#calls >> text=Fiche >> nth=0")
    sheet = opened.value
    sheet.wait_for_function("() => window.wasPrinted")
    assert sheet.locator("h1").all_inner_texts() == [first["nom"]]
    assert sheet.evaluate("document.styleSheets.length") == 1  # the content policy lets its style through
    fits(sheet, "sheet")
    with page.expect_popup() as opened:
        page.click("#print")
    opened.value.wait_for_function("() => window.wasPrinted")
    assert opened.value.pdf().count(b"/Type /Page\n") == calls.height

    page.set_input_files("#clients [type=file]", file("clients.csv", f"siret\n{first['siret']}\n"))
    page.wait_for_selector("text=déjà client")
    assert download(page, "#download")["nom"].to_list() == calls["nom"].to_list()[1:]


def test_from_a_dropped_list_to_its_evidence(page, fits, served_world):
    page.set_input_files(".drop input", served_world.list_path)
    assert "SARL BOULANGERIE QUILLEVENT" in page.inner_text(".sample")
    assert "devrait prendre" in page.inner_text(".estimate")
    fits(page, "preview")
    page.click("text=Lancer")
    page.wait_for_selector("h1 .completed", timeout=WAIT_MS)
    fits(page, "run")
    page.click("#reasons summary")
    page.click(".menu summary")
    fits(page, "options")
    page.keyboard.press("Escape")
    page.fill("[type=search]", "malo")
    page.press("[type=search]", "Enter")
    page.wait_for_url("**words=malo**")
    assert download(page, "#download")["email"].to_list() == ["contact@le-fournil-des-remparts.fr"]
    page.click("#table a.strong")
    assert page.inner_text("#site_finder blockquote mark") == served_world.listed[0].siret
    page.locator(".photos").scroll_into_view_if_needed()
    page.wait_for_function("() => document.querySelector('.photos img').naturalWidth > 0")
    page.evaluate("scrollTo(0, 0)")
    fits(page, "evidence")
    page.goto(page.url.removesuffix("1") + "10")
    assert "Site hors service" in page.inner_text("#answer-site_web")
    fits(page, "dead-site")


def test_a_crm_export_is_verified_and_only_its_changes_come_back(page, fits):
    export = (
        "Fiche;Société;Commune;Site internet;Tél;Commercial\n"
        "A1;Camping Les Orvelines;Moliets-et-Maa;orvelines-disparu.fr;;Inès\n"
        "A2;Boulangerie Quillevent;Saint-Malo;le-fournil-des-remparts.fr;02 61 91 40 12;Marc\n"
    )
    page.set_input_files(".drop input", file("crm.csv", export))
    with page.expect_response("**/preview"):
        page.click("text=Le compléter et le vérifier")
    page.click(".preview:not([aria-busy]) >> text=Lancer")
    page.wait_for_selector("h1 .completed", timeout=WAIT_MS)
    assert page.locator("#table :is(.outdated, .confirmed)").all_inner_texts() == ["Périmé", "Confirmé", "Confirmé"]
    fits(page, "verified")
    page.click(".menu summary")
    page.select_option("[name=key]", "Fiche")
    assert download(page, ".menu .primary").height == 2
    for box in ("[name=changed_only]", "[value=site_web][name=columns]"):
        page.check(box)
    to_import = download(page, ".menu .primary")
    assert to_import.select("Fiche", "Site internet").rows() == [("A1", "https://camping-les-orvelines.com/")]
    assert "Tél" not in to_import
    assert "orvelines-disparu.fr" in download(page, ".menu [formaction]").row(0)


def test_a_company_is_corrected_then_the_correction_is_undone(page, fits, service):
    job = service.post("enrich", items=[{"nom": "Hydralone", "site_web": "hydralone-ingenierie.com"}], stages="emails")
    service.wait_for(job, status="completed")
    page.goto(f"{service.api.base_url}/jobs/{job}/rows/1")
    email = page.locator("#answer-email strong")
    page.click("#answer-site_web >> text=Corriger")
    page.click("#answer-site_web >> text=Cette valeur est fausse")
    playwright.expect(email).to_have_text("Laissé vide", timeout=WAIT_MS)  # it was read on that site
    page.click("#answer-email >> text=Corriger")
    page.fill("[name=email]", "pas une adresse")
    page.click("#answer-email >> text=Enregistrer")
    assert page.inner_text("#answer-email .problem") == "'pas une adresse' n’est pas une adresse e-mail."
    fits(page, "correction")
    page.click("#corrections >> text=Annuler")
    playwright.expect(email).to_have_text("accueil@hydralone-ingenierie.com", timeout=WAIT_MS)


def test_a_sample_is_marked_in_place(page, fits, service):
    sites = ("camping-les-orvelines.com", "verdagne-renov.fr")
    items = [{"nom": name, "site_web": site} for name, site in zip(("Les Orvelines", "Verdagne"), sites, strict=True)]
    service.wait_for(job := service.post("enrich", items=items, stages="emails,phones"), status="completed")
    page.goto(f"{service.api.base_url}/jobs/{job}")
    page.click("text=Contrôle")
    rows, share = page.locator("#sample tr"), page.locator("#precision .large")
    rows.nth(0).get_by_role("button", name="Juste").click()
    playwright.expect(share).to_have_text("100 %", timeout=WAIT_MS)
    rows.nth(2).get_by_role("button", name="Faux").click()
    playwright.expect(share).to_have_text("50 %", timeout=WAIT_MS)
    assert service.column(job, "email") == ["info@camping-les-orvelines.com", None]
    page.click("text=Par raison")
    fits(page, "review")
    rows.nth(2).get_by_role("button", name="Faux").click()
    playwright.expect(share).to_have_text("100 %", timeout=WAIT_MS)
    assert service.column(job, "email")[1] == "contact@verdagne-renov.fr"


def test_several_files_are_each_confirmed_remapped_or_refused(page, fits, service, screen):
    letter = "Madame, Monsieur,\n\nJe vous écris au sujet de notre contrat, qui arrive à son terme.\n\nCordialement\n"
    plain, odd = file(f"lot-a-{screen}.csv", "nom\nAlba\n"), file(f"lot-b-{screen}.csv", "c1;c2\n12;Borel\n14;Cros\n")
    page.set_input_files(".drop input", [plain, odd, file("lettre.txt", letter)])
    refused = page.locator(".preview", has_text="lettre.txt")
    refused.locator(".notice.bad").wait_for()
    assert refused.locator("text=Lancer").count() == 0
    fits(page, "refused")
    refused.locator("text=Abandonner").click()
    page.locator(".preview", has_text=plain["name"]).locator("text=Lancer").click()
    playwright.expect(page.locator(".preview")).to_have_count(1, timeout=WAIT_MS)
    page.select_option("#map-nom", label="c2")
    page.wait_for_selector(".sample >> text=Borel")
    page.click("text=Lancer")
    page.wait_for_selector("#table >> text=Borel", timeout=WAIT_MS)
    jobs = service.api.get("/api/jobs", params={"name": f"lot {screen}"}).json()
    assert [job["name"] for job in jobs] == [odd["name"], plain["name"]]

    service.wait_for(jobs[1]["id"], status="completed")
    page.goto(f"{service.api.base_url}/?name={plain['name']}")
    page.on("dialog", lambda dialog: dialog.accept())
    page.click("button:text('Supprimer')")
    playwright.expect(page.locator("#jobs")).to_have_text("Aucune liste ne porte ce nom.", timeout=60_000)


def test_a_running_list_updates_in_place_and_a_warning_clears(page, fits, service, served_world, screen):
    items, released = stalled_list(served_world, f"boutique-{screen}")
    job = service.post("enrich", items=items + [{"nom": f"Firme {n}"} for n in range(30)], stages="emails")
    try:
        page.goto(f"{service.api.base_url}/jobs/{job}")
        page.wait_for_selector(f"text=contact@{items[0]['site_web']}", timeout=WAIT_MS)
        fits(page, "running")
        page.fill("[type=search]", "en train d'écrire")
        page.evaluate("scrollTo(0, 500)")
        place = page.locator("[type=search]").bounding_box()
        page.context.set_offline(True)
        page.wait_for_selector("#offline")
        page.context.set_offline(False)
        page.wait_for_selector("#offline", state="hidden")
        with page.expect_response("**/jobs/*"):
            pass
        assert page.locator("[type=search]").bounding_box() == pytest.approx(place, abs=1)
        assert page.evaluate("document.activeElement.value") == "en train d'écrire"
        page.click("text=Annuler")
        page.wait_for_selector("h1 :is(.cancelling, .cancelled)")
        page.wait_for_selector("text=Reprendre", timeout=WAIT_MS)
        fits(page, "cancelled")
    finally:
        released.set()


def test_a_browser_without_the_link_is_asked_for_the_token(page, fits, service):
    page.context.clear_cookies()
    page.goto(f"{service.api.base_url}/docs")
    fits(page, "sign-in")
    page.get_by_label("Code d’accès").fill(service.token)
    page.click("button")
    page.wait_for_selector("h1:text('Jobs API')")
    fits(page, "docs")


@pytest.mark.parametrize("screen", ["desktop"])
def test_a_run_opens_in_prefect_with_the_same_token(page, service):
    service.wait_for(job := service.post("sirene", items=[{"nom": "Alba"}], name="vu dans Prefect"), status="completed")
    page.goto(f"{service.api.base_url}/jobs/{job}")
    page.click("#reasons summary")
    page.click("text=Ouvrir dans Prefect")
    page.fill("[type=password]", service.token)
    page.press("[type=password]", "Enter")
    page.wait_for_selector("text=enrich vu dans Prefect")
