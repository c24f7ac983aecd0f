"""Scripts written here as minifiers write them. `test_bundlers.py` has real ones."""

import pytest

from siteproof.core.extract.apps import script_text
from siteproof.core.extract.apps.scripts import MAX_SCRIPTS
from siteproof.core.extract.page_discovery import NEEDS_BROWSER, PAGES_UNREAD
from siteproof.core.web.page import Page
from siteproof.demo.web import Host
from tests.core.extract.pages import AGENCY, OWN, paths_asked

SHELL = '<title>Martin</title><div id="root"></div><script type="module" src="/assets/index-a1.js"></script>'
HOME = 'function H(){return o.jsx("h1",{children:"Menuiserie Martin, escaliers sur mesure"})}'
EMAIL, PHONE = "atelier40@orange.fr", "+33559641290"


@pytest.fixture
def read(made_up_web, verdict_of):
    def run(code, files=None):
        made_up_web.hosts["martin.fr"] = Host({"/": SHELL, "/assets/index-a1.js": HOME + code} | (files or {}))
        stages = ("emails", "phones", "legal_mentions", "socials")
        return {key: value for s in stages for key, value in verdict_of(s, site_web="martin.fr").values.items()}

    return run


SHOWN = {
    "react": 'const F=()=>o.jsxs("p",{children:["T\\xe9l. ","05 59 64 12 90",j("br",{}),"atelier40","@orange.fr"]})',
    "createElement": 'r.createElement("p",null,"05 59 64 12 90 ",r.createElement(L,{to:"mailto:atelier40@orange.fr"}))',
    "settings": 'const c={a:{t:"0559641290",m:"atelier40"}},F=()=>{const{a:e}=c;'
    'return j("p",{children:[j("a",{href:`tel:${e.t}`}),j("a",{href:"mailto:"+e.m+"@orange.fr"})]})}',
    "list": 'const F=()=>{const e=[{k:"Fax",v:"05 59 64 12 91"},{k:"T\\xe9l",v:"05 59 64 12 90"},'
    '{k:"Mail",v:"atelier40@orange.fr"}];return j("ul",{children:e.map(({k:e,v:t})=>j("li",{children:[e," : ",t]}))})}',
    "translations": 'i.init({resources:{fr:{a:{b:"05 59 64 12 90",c:"atelier40@orange.fr"}}}});'
    'const F=({t})=>j("p",{children:[t("a.b")," ",t("a.c")]})',
    "JSON": """const d=JSON.parse('{"contact":{"phone":"0559641290","email":"atelier40@orange.fr"}}')""",
    "vue": 'const h=e("b",null,"05 59 64 12 90",-1),m=r("atelier40@orange.fr");'
    'function R(){return o(),c("p",null,[h,e("br"),t(s("atelier40@orange.fr"),1)])}',
    "vue, cached": "r(`p`,null,[c[0]||=n(`b`,null,`05 59 64 12 90`,-1),n(`br`),i(`atelier40@orange.fr`)])",
    "webpack": 'n.d(t,["T",0,{n:"05 59 64 12 90",m:"atelier40@orange.fr"}]);'
    'var h=n(5);j("p",{children:[h.T.n," ",h.T.m]})',
    "HTML string": 'const m="atelier40@orange.fr";b.innerHTML=`<footer><p>05 59 64 12 90</p>${m}</footer>`',
    "angular": 'class A{constructor(){this.mail="atelier40@orange.fr"}static c=d({selectors:[["app-x"]],decls:4,'
    'template:function(e,t){1&e&&(a(0,"div")(1,"p"),x(2,"05 59 64 12 90"),z(),a(3,"p"),x(4),z()()),'
    "2&e&&(v(4),w(t.mail))}})}",
}


@pytest.mark.parametrize("code", SHOWN.values(), ids=SHOWN)
def test_what_an_app_shows_is_read(read, code):
    values = read(code)
    assert (values["emails"], values["telephone"]) == (EMAIL, PHONE)
    assert values["email_source"] == "https://martin.fr/assets/index-a1.js"


UNSEEN = {
    "placeholders": 'j("input",{placeholder:"paul@orange.fr"});j(I,{placeholder:"05 59 64 12 90",children:[]})',
    "dummy": 'j("a",{href:"tel:+33123456789",children:"01 23 45 67 89"})',
    "administrator": 'const a="paul@orange.fr",l=["luc@orange.fr"],c={owner:"zoe@orange.fr"},'
    'F=e=>e.email===a||l.includes(e.email)||e.email!==c.owner?j("p",{children:"Bonjour"}):null',
    "recipient": 'm.send("s","t",{email:"paul@orange.fr"});const c={to_email:"luc@orange.fr"}',
    "shadowed name": 'const e="paul@orange.fr",F=({mail:e})=>j("p",{children:e}),G=e=>j("p",{children:e})',
    "unknown piece": 'const F=e=>j("p",{children:["mail",e.box,"@orange.fr"]})',
    "comment": "/* paul@orange.fr, 05 59 64 12 90 */ const r=/'paul@orange.fr'/",
    "constants": f'const k=[{OWN},"{OWN}","{OWN}00074"],s={{seed:"{OWN}00074"}}',
    "back office": 'j("div",{children:[j("h1",{children:"Tableau de bord"}),j("p",{children:"paul@orange.fr"})]})',
    "accounts": 'const u=[{email:"paul@orange.fr",phone:"05 59 64 12 90",status:"new"}]',
    "host": 'const c={n:"05 59 64 12 90"},L=()=>j("main",{children:[j("h1",{children:"Mentions l\\xe9gales"}),'
    'j(S,{title:"H\\xe9bergement",children:j("p",{children:["Nuagix, ",c.n]})})]})',
    "host in settings": 'const c={legal:{hosting:{name:"Nuagix SAS",phone:"05 59 64 12 90"}}}',
    "developer": 'j("main",{children:[j("h2",{children:"\\xc9diteur du site"}),'
    f'j("p",{{children:"Paul Durand, freelance, SIRET {AGENCY}"}})]}})',
}


@pytest.mark.parametrize("code", UNSEEN.values(), ids=UNSEEN)
def test_what_no_visitor_sees_or_is_anothers_is_left(read, code):
    assert read(code).keys().isdisjoint({"email", "telephone", "siren_site"})


@pytest.mark.parametrize(
    "link",
    [
        'j(L,{to:u,children:"Facebook"})',
        'j("button",{onClick:()=>window.open(u,"_blank"),children:j(I,{})})',
        'j(B,{onClick:()=>{location.href=u},children:"Suivez-nous"})',
    ],
)
def test_a_profile_behind_a_button(read, link):
    assert read(f'const u="https://facebook.com/bois40",F=()=>{link}')["social_facebook"].endswith("/bois40")


NOTICE = 'j("main",{children:[j("h1",{children:"Mentions l\\xe9gales"}),j("p",{children:["SIREN ",%s]})]})'


@pytest.mark.parametrize(
    ("code", "files"),
    [
        (
            f'const s={{id:"{OWN}"}},L=z(()=>import("./Legal-b2.js"));export{{s as c}}',
            {"/assets/Legal-b2.js": 'import{c as e}from"./index-a1.js";' + NOTICE % "e.id"},
        ),
        ('n.u=e=>"assets/"+e+"."+{7:"c3",12:"d4"}[e]+".chunk.js"', {"/assets/12.d4.chunk.js": NOTICE % f'"{OWN}"'}),
        ('n.u=e=>"assets/"+e+".c3.js",n.e(12).then(show)', {"/assets/12.c3.js": NOTICE % f'"{OWN}"'}),
    ],
    ids=["module", "webpack", "webpack's only chunk"],
)
def test_a_lazy_chunk_is_read(read, code, files):
    assert read(code, files)["siren_site"] == OWN


def test_only_the_sites_own_scripts_are_fetched_and_within_a_budget(read, made_up_web):
    chunks = "".join(f'import("./c{n}.js");' for n in range(100))
    shell = SHELL + '<script src="https://widgets.fr/w.js"></script>'
    files = {"/": shell, "/assets/Contact-z.js": SHOWN["react"]}
    assert read(chunks + 'import("./Contact-z.js")', files)["email"] == EMAIL
    assert len({path for path in paths_asked(made_up_web) if path.endswith(".js")}) == MAX_SCRIPTS
    assert "widgets.fr" not in made_up_web.lookups


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"/assets/index-a1.js": 'fetch("/api/page").then(show)'}, NEEDS_BROWSER),
        ({"/robots.txt": "User-agent: *\nDisallow: /assets"}, PAGES_UNREAD),
    ],
)
def test_an_app_that_could_not_be_read_is_not_one_without_contacts(made_up_web, verdict_of, files, reason):
    made_up_web.hosts["martin.fr"] = Host({"/": SHELL} | files)
    verdict = verdict_of("emails", site_web="martin.fr")
    assert (verdict.reason, verdict.conclusive) == (reason, False)


def test_a_short_page_with_a_script_is_no_shell(made_up_web, verdict_of):
    home = '<script src="https://widgets.fr/w.js"></script><h1>Martin</h1><footer><p>© Martin</p></footer>'
    made_up_web.hosts["martin.fr"] = Host({"/": home})
    assert verdict_of("socials", site_web="martin.fr").conclusive


def test_a_footer_that_a_script_fetches_is_read(read):
    home = f'<h1>Martin</h1><p>{"Bienvenue. " * 30}</p><div id="footer"></div><script src="/js/a.js"></script>'
    footer = f'{EMAIL} <a href="legal.html">Mentions légales</a>'
    files = {"/": home, "/js/a.js": "fetch('parts/footer.html')", "/parts/footer.html": footer}
    values = read("", files | {"/legal.html": f"SIREN {OWN}"})
    assert (values["email"], values["siren_site"]) == (EMAIL, OWN)


@pytest.mark.parametrize(
    "flood",
    [
        "{a:" * 200_000,
        '{a:"}",b:' * 100_000,
        'const a=b,b=a;j("p",{children:[a,b.c]})',
        "const " + ",".join(f"a{n}=[a{n + 1},a{n + 1}]" for n in range(12)) + ';j("p",{children:a0})',
        'j("p",{children:' * 2000 + '"\\ud800"' + "})" * 2000,
    ],
    ids=["deep", "deep, disguised", "circle", "doubling", "deep elements"],
)
def test_a_hostile_script_ends_and_invents_nothing(flood):
    assert "@" not in script_text(Page("https://martin.fr/a.js", flood.encode()))
    assert EMAIL in script_text(Page("https://martin.fr/a.js", SHOWN["react"].encode()))
