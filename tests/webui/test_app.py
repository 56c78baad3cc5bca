import re
from pathlib import Path

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.frontend import parse_mapping_cfg

import webui
from clinic.screen import Stage
from store import cases, vocabulary
from tests.bedside import bedside
from webui import words
from webui.app import create_app

FOLDER = Path(webui.__file__).parent


@pytest.fixture
def client(stocked):
    with bedside(stocked) as (station, _):
        yield create_app(station).test_client()


def test_other_sites_can_neither_capture_nor_read(client, stocked):
    assert client.post("/capture").status_code == 400
    assert client.get("/", headers={"Host": "elsewhere.example"}).status_code == 400
    assert stocked.db["captures"].count == 40


def test_every_reply_has_the_strict_policy_and_is_never_cached(client):
    for path in "/", "/healthz", "/live.jpg", "/missing":
        headers = client.get(path).headers
        assert headers["Content-Security-Policy"].startswith("default-src 'none'")
        assert "unsafe" not in headers["Content-Security-Policy"]
        assert headers["Cache-Control"] == "no-store"


def test_health_holds_no_patient_data_and_only_shown_images_are_served(client, stocked):
    assert {*client.get("/healthz").json} == {"status", "worker", "ready", "camera"}
    case, _ = next(cases.read_cases(stocked, None))
    assert client.get(f"/captures/{case.capture}.jpg").status_code == 404


def test_every_stored_word_and_every_refusal_has_its_words():
    assert {*words.DIAGNOSES} == {diagnosis for diagnosis, _ in vocabulary._WORDS}
    assert {*words.CONFIRMATIONS} >= {*vocabulary.CONFIRMATIONS}
    assert {*Stage} - {*words.REFUSALS} == {Stage.READY, Stage.WORKING, Stage.ANSWERED}


def test_every_text_on_the_page_can_be_translated():
    for template in FOLDER.glob("templates/*.html"):
        bare = re.sub(r"(?s){{.*?}}|{%.*?%}|<.*?>", "", template.read_text())
        assert re.findall(r"\w+", bare) in ([], ["Lesionary"])
    with (FOLDER / "babel.cfg").open() as file:
        methods, _ = parse_mapping_cfg(file)
    found = extract_from_dir(
        FOLDER.parent,
        methods,
        keywords={"_": None, "translatable": None},
        directory_filter=lambda path: Path(path).name in ("clinic", "webui", "templates"),
    )
    assert {"Capture", "Melanoma", "This tells nothing about the lesion."} < {m[2] for m in found}
