"""A resident's morning and the head of clinic's review, by touch on the smallest screen."""

from playwright.sync_api import expect

from clinic.records import captures
from tests.bedside import until
from tests.records import add_patient, report
from tests.webui.hand import SIZES
from tests.webui.serving import serve


def test_a_first_impression_a_report_the_figures_and_the_quiz(hand, stocked):
    page, visited = hand.page, []
    add_patient(stocked, "ROSSI")

    def look():
        visited.append(page.url)
        hand.inspect(page.url)
        assert hand.hard_to_read() == [], page.url

    with serve(stocked) as (url, daemon):
        hand.sign_in(url)
        hand.tap("Device")
        hand.tap("My impression first")
        expect(page.get_by_role("button", name="My impression first", pressed=True)).to_be_visible()
        hand.open_patient("ROSSI")
        hand.capture()
        hand.sees("Your impression first")
        hand.sees_cases(0)
        look()
        hand.tap("Nevus")
        hand.sees_cases()
        hand.tap("Impression")
        hand.tap("Melanoma")
        shot = captures.filed(stocked, daemon.station.screen.capture)
        page.goto(f"{url}/lesions/{shot.lesion.id}")
        for said in "First impression: Nevus", "Melanoma (impression)":
            hand.sees(said)
        hand.tap("Findings")
        expect(page.locator(":checked")).to_have_count(0)
        look()
        hand.tap("Blue-whitish veil")
        hand.tap("Save")
        hand.sees("Findings: blue-whitish veil")
        hand.tap("Excise or biopsy")
        hand.tap("Excision")
        hand.tap("Save")

        hand.follow(page.locator("#patient .chip"))
        hand.tap("Visit report")
        look()
        hand.follow(page.locator("a", has_text="Name and date of birth"))
        hand.type("Date of birth (day/month/year)", "2/3/61")
        hand.tap("Save")
        hand.sees("with its whole year")
        hand.type("Date of birth (day/month/year)", "2/3/1961")
        hand.tap("Save")
        hand.sees("2 Mar 1961")
        hand.tap("Save on the stick stick")
        hand.sees("Files: 1")
        hand.tap("Lists")
        hand.tap("Pathology request")
        hand.sees("No specimen number")
        look()

        report(stocked, stocked.value("SELECT id FROM specimens"), "melanoma", shot.capture)
        until(lambda: daemon.station.worker.atlas.size == 41)
        hand.tap("Device")
        hand.tap("Figures")
        expect(page.locator("#first_impression_agreed > p")).to_have_text("0% 0 of 1")
        expect(page.locator("#impression_agreed > p")).to_have_text("100% 1 of 1")
        look()
        hand.follow(page.locator("#audit_cancers a"))
        hand.sees("ROSSI · Lesion 1")
        hand.tap("Its ten")
        hand.sees_cases()

        page.goto(url)
        hand.open_patient("ROSSI")
        hand.tap("Atlas")
        hand.tap("Quiz")
        assert "ROSSI" not in page.content()
        look()
        hand.tap("Nevus")
        hand.tap("Answer")
        hand.sees("what you would do")
        hand.tap("No action")
        hand.tap("Answer")
        hand.sees("You said")
        look()
        hand.tap("Progress")
        look()

        hand.tap("Device")
        hand.tap("Italiano")
        hand.sees("Statistiche")
        page.set_viewport_size({"width": 720, "height": 1280})
        daemon.station.review(shot.capture.id)
        page.goto(url)
        hand.sees("Impressione")
        hand.inspect("a result, with its impression")
        for width, height in SIZES[:2]:
            page.set_viewport_size({"width": width, "height": height})
            for address in visited[1:]:
                page.goto(address)
                hand.inspect(address)
                assert hand.hard_to_read() == [], (width, address)
