from tests.bedside import NAME, PIN, running
from tests.records import add_patient, carry, clinic, excise, photograph_of, report
from tests.samples import photograph
from webui.app import create_app


def test_the_question_names_the_choice_beside_the_reported_photograph(tmp_path):
    with clinic(tmp_path) as (a, b, stick):
        before = photograph_of(a, photograph(1)[0], add_patient(a))
        specimen = excise(a, before.lesion)
        scar = photograph_of(a, photograph(2)[0], lesion=before.lesion)
        carry(stick, a, b)
        report(a, specimen, "melanoma", before)
        report(b, specimen, "nevus", before)
        carry(stick, b, a)
        with running(a) as daemon:
            (app := create_app(daemon)).config["WTF_CSRF_ENABLED"] = False
            client = app.test_client()
            client.post("/sign-in", data={"name": NAME, "pin": PIN})
            page = client.get(f"/lesions/{before.lesion}/conflict").text
    for name in "Melanoma", "Nevus":
        assert f"Is “{name} (histopathology)” the right diagnosis?" in page
    assert (before.id in page, scar.id in page) == (True, False)
