import re
import socket
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from babel.messages.pofile import read_po

import webui
from clinic.access import accounts
from clinic.bedside.screen import Stage
from clinic.common.audit import CONSOLE, Action
from pipeline.describe.channels import CHANNELS
from store import sites
from store.formats import vocabulary
from tests.bedside import NAME, PIN, running
from tests.client import Client
from tests.records import add_patient, photograph_of
from tests.samples import photograph
from tests.webui.messages import messages
from tests.webui.serving import serve
from webui.app import create_app
from webui.common import words

FOLDER = Path(webui.__file__).parent
OPEN = {
    "gate.sign_in",
    "gate.signed_in",
    "gate.unlock",
    "gate.shut_down",
    "gate.recover",
    "first_start.start",
}
OPEN |= {"kiosk.news", "kiosk.beat", "kiosk.turn"}
OPEN |= {"static", "pushes.health", "bedside.capture", "pushes.events"}


@pytest.fixture
def app(stocked):
    with running(stocked) as daemon:
        yield create_app(daemon)


def sign_in(app, name=NAME):
    app.config["WTF_CSRF_ENABLED"] = False
    client = app.test_client()
    assert client.post("/sign-in", data={"name": name, "pin": PIN}).status_code == 303
    return client


def every_route(app, store):
    capture = photograph_of(store, photograph(100)[0], add_patient(store, "SECRET"))
    values = dict.fromkeys(("capture", "earlier", "later"), capture.id) | {
        "case": store.value("SELECT capture FROM cases"),
        "lesion": capture.lesion,
        "patient": store.value("SELECT id FROM patients"),
        "kind": "field",
        "name": "due",
        "step": "new",
    }
    for rule in app.url_map.iter_rules():
        if rule.endpoint not in OPEN:
            path = rule.build({name: values[name] for name in rule.arguments}, False)[1]
            yield from ((rule.endpoint, m, path) for m in sorted(rule.methods & {"GET", "POST"}))


def test_nothing_but_the_way_in_answers_without_sign_in(app, stocked):
    routes, displaced = list(every_route(app, stocked)), sign_in(app)
    sign_in(app)
    for client in app.test_client(), displaced:
        for _, method, path in routes:
            reply = client.open(path, method=method)
            assert reply.status_code == 401 or reply.location == "/sign-in", path
        assert client.post("/capture").status_code == 401
        with client.get("/events?bedside") as events:
            assert b'"signedIn": false' in next(events.response)
    assert len(routes) > 70


def test_no_route_fails_on_missing_or_senseless_fields(app, stocked):
    names = {
        *re.findall(r'(?:typed|get)\("(\w+)"', "".join(p.read_text() for p in FOLDER.rglob("*.py")))
    }
    client = sign_in(app)
    for endpoint, method, path in every_route(app, stocked):
        for value in [] if endpoint == "gate.lock" else [None, "9" * 30, "\0<é>", "nan"]:
            fields = dict.fromkeys(names, value) if value else {}
            assert (
                client.open(path, method=method, data=fields, query_string=fields).status_code < 500
            ), path


def test_only_an_administrator_erases_exports_or_manages_accounts(app, stocked):
    accounts.add_account(stocked, "Junior", PIN, CONSOLE, admin=False)
    client, patient = sign_in(app, "Junior"), add_patient(stocked)
    for path in (
        f"/patients/{patient}/erase",
        "/sticks/export",
        "/device/accounts",
        "/device/key/join",
        "/sticks/collections",
    ):
        assert client.get(path).status_code == client.post(path).status_code == 403


def test_other_sites_can_neither_capture_nor_read(app, stocked):
    client = app.test_client()
    assert client.post("/capture").status_code == 400
    assert client.get("/sign-in", headers={"Host": "elsewhere.example"}).status_code == 400
    assert stocked.db["captures"].count == 40


def test_the_browser_keeps_a_script_only_until_the_daemon_starts_again(app):
    client = sign_in(app)
    script = re.search(r"/static/\w+/page.js", client.get("/").text)[0]
    with client.get(script) as reply:
        assert reply.cache_control.immutable
    restarted = create_app(app.extensions["lesionary"].daemon)
    assert script not in sign_in(restarted).get("/").text


def test_every_reply_has_the_strict_policy_and_is_never_cached(app):
    client = sign_in(app)
    for path in "/", "/healthz", "/live.jpg", "/missing":
        headers = client.get(path).headers
        assert headers["Content-Security-Policy"].startswith("default-src 'none'")
        assert "unsafe" not in headers["Content-Security-Policy"]
        assert headers["Cache-Control"] == "no-store"
    assert {*client.get("/healthz").json} == {
        "status",
        "unlocked",
        "worker",
        "ready",
        "camera",
        "steady",
    }


def test_the_live_view_does_not_put_off_the_lock(app):
    client, session = sign_in(app), app.extensions["lesionary"].daemon.station.session
    ends = session._ends
    client.get("/live.jpg"), client.get("/sticks/news.json")
    assert session._ends == ends
    client.get("/lists")
    assert session._ends > ends


def test_open_streams_never_use_up_the_threads(store):
    with serve(store) as (url, _), ExitStack() as stack:
        for _ in range(30):
            viewer = stack.enter_context(
                socket.create_connection(("127.0.0.1", urlsplit(url).port))
            )
            viewer.sendall(b"GET /events HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert "ok" in Client(url).get("/healthz")


def test_every_stored_word_and_every_refusal_has_its_words():
    assert {*words.DIAGNOSES} == {diagnosis for diagnosis, _ in vocabulary.VERDICTS}
    assert {*words.CONFIRMATIONS} >= {*vocabulary.CONFIRMATIONS}
    assert ({*words.SITES}, {*words.ACTIONS}) == ({*sites.SITES}, {*Action})
    assert {*words.CHANNELS} == {channel.name for channel in CHANNELS}
    assert {*Stage} - {*words.REFUSALS} == {
        Stage.READY,
        Stage.WORKING,
        Stage.ANSWERED,
        Stage.OVERVIEW,
    }


def test_every_text_on_the_page_is_in_italian_too_and_none_says_no_change():
    for template in FOLDER.rglob("*.html"):
        bare = re.sub(
            r"(?s)<.*?>", "", re.sub(r"(?s){{.*?}}|{%.*?%}|{#.*?#}", "", template.read_text())
        )
        assert re.findall(r"\w+", bare) in ([], ["Lesionary"]), template.name
    catalogues = [read_po(path.read_text().splitlines()) for path in FOLDER.rglob("it/*.po")]
    italian = {each.id: each.string for catalogue in catalogues for each in catalogue if each.id}
    assert len(italian) == sum(map(len, catalogues)), "a text is in two catalogues"
    assert {*italian} == {*messages()}
    for english, translation in italian.items():
        assert translation
        assert {*re.findall(r"%\(\w+\)\w", str(english))} == {
            *re.findall(r"%\(\w+\)\w", str(translation))
        }
        assert not re.search("no change|unchanged", str(english), re.IGNORECASE)
