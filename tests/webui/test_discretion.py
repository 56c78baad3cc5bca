"""While diagnoses are hidden, no route shows one."""

import html
import re

import pytest
from flask import render_template_string

from clinic.common import notices
from clinic.records import erasure, lesions, notes, patients
from tests.bedside import NAME, PIN, running, settled, until
from tests.records import (
    DOCTOR,
    add_patient,
    carry,
    clinic,
    confirm,
    excise,
    photograph_of,
    report,
)
from tests.samples import photograph
from webui.app import create_app

TELLING = re.compile(r"melanoma|nevus|carcinoma|\bBCC\b|malignant|Spitzoid|Breslow", re.IGNORECASE)
UNENDING = {"static", "pushes.events"}


@pytest.fixture
def practice(tmp_path):
    """A signed-in client whose clinic has diagnoses of every kind, and the ids for its routes."""
    with clinic(tmp_path) as (a, b, stick):
        patient, other, erased = (add_patient(a, code) for code in ("A1", "B2", "C3"))
        own, disputed, twin = (photograph_of(a, photograph(n)[0], patient) for n in (1, 2, 3))
        case, left = (photograph_of(a, photograph(4)[0], each) for each in (other, erased))
        history = patients.Background(own_history="yes", note="Father had a melanoma")
        patients.save(a, patient, "A1", "", "", DOCTOR, background=history)
        notes.add_note(a, own.lesion, "Melanoma?", DOCTOR)
        specimen = excise(a, disputed.lesion, "S1")
        carry(stick, a, b)
        erasure.erase_patient(b, erased, DOCTOR)
        report(b, specimen, "nevus", disputed)
        report(a, specimen, "melanoma", disputed, subtype="Spitzoid")
        for each in own, case, left:
            report(a, excise(a, each.lesion), "melanoma", each, subtype="Spitzoid", breslow_mm="1")
        confirm(a, twin, "basal cell carcinoma", "expert consensus")
        confirm(a, twin, "nevus", None)
        lesions.merge(a, twin.lesion, own.lesion, DOCTOR)
        carry(stick, b, a)
        ids = dict.fromkeys(("capture", "earlier", "later"), own.id)
        ids |= {"case": case.id, "lesion": own.lesion, "patient": patient, "other": other}
        ids |= {"kind": "field", "name": "due", "step": "join"}
        with running(a) as daemon:
            app = create_app(daemon)
            app.config["WTF_CSRF_ENABLED"] = False
            app.add_url_rule(
                "/careless",
                view_func=lambda: render_template_string("{{ words.DIAGNOSES.melanoma|t }}"),
            )
            client = app.test_client()
            client.post("/sign-in", data={"name": NAME, "pin": PIN})
            until(lambda: daemon.health()["ready"])
            yield client, daemon.station, ids


def told(page):
    """The words for diagnoses in a page. Addresses and the standing caution do not count."""
    page = re.sub(r'(href|action|src)="[^"]*"', "", page)
    return TELLING.findall(page.replace(notices.NOT_A_DIAGNOSIS, ""))


def every_page(client, ids):
    """Fetch each route, and whatever is linked from there. Returns the pages by their paths."""
    waiting = [
        rule.build({name: ids[name] for name in rule.arguments}, False)[1]
        for rule in client.application.url_map.iter_rules()
        if "GET" in rule.methods and rule.endpoint not in UNENDING
    ]
    pages, kinds = {}, set()
    while waiting:
        path = waiting.pop()
        if (kind := re.sub(r"=[^&]*", "", path)) not in kinds and "." not in path:
            kinds.add(kind)
            pages[path] = client.get(path).text
            waiting += map(html.unescape, re.findall(r'<a [^>]*href="(/[^"]*)"', pages[path]))
    return pages


def pushed(client):
    with client.get("/events?bedside") as events:
        return next(events.response).decode().replace('\\"', '"')


def test_no_route_names_a_hidden_diagnosis(practice):
    client, station, ids = practice
    telling = {path for path, page in every_page(client, ids).items() if told(page)}
    for part in "/atlas", "/conflict", "/diagnosis", "/report", "/beside/", "/details", "/careless":
        assert any(part in path for path in telling), part
    client.post("/discreet", data={"enable": 1})
    pages = every_page(client, ids) | {path: client.get(path).text for path in telling}
    assert {path: told(page) for path, page in pages.items() if told(page)} == {}
    for useful in "/lists", f"/patients/{ids['patient']}", f"/lesions/{ids['lesion']}":
        assert "Diagnoses are hidden" not in pages[useful]

    station.review(ids["capture"])
    assert settled(station).answer
    for page in client.get("/").text, pushed(client):
        assert (told(page), "<img" in page, "veil" in page) == ([], True, False)
    assert client.get(f"/lesions/{ids['lesion']}/lesion.pdf").data.startswith(b"%PDF")


def test_the_report_of_a_scar_is_hidden_too_as_its_text_names_the_tumour(practice):
    client, station, ids = practice
    specimen = excise(station.store, ids["lesion"], procedure="re-excision")
    report(station.store, specimen, "scar", text="No residual melanoma")
    form = f"/lesions/{ids['lesion']}/report?item={specimen}&diagnosis=scar"
    assert told(client.get(form).text)
    client.post("/discreet", data={"enable": 1})
    assert not told(client.get(form).text)


def test_the_eye_shows_for_one_patient_and_hides_again_without_ending_the_mode(practice):
    client, station, ids = practice
    record = f"/lesions/{ids['lesion']}"

    def tap_the_eye(path):
        form = re.search(r'(?s)id="eye">.*?</form>', client.get(path).text)[0]
        fields = dict(re.findall(r'name="(\w+)" value="(\w*)"', form))
        assert client.post(re.search(r'action="(.*?)"', form)[1], data=fields).status_code == 205
        return bool(told(client.get(path).text))

    assert [tap_the_eye(record) for _ in range(4)] == [False, True, False, True]
    assert not told(client.get(f"/patients/{ids['other']}").text)
    assert tap_the_eye("/atlas")
    station.press()
    assert not told(client.get("/atlas").text)
