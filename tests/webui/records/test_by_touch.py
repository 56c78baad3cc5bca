"""The records' screens, by one gloved hand."""

import pytest
from playwright.sync_api import expect

from clinic.records import lesions, patients
from clinic.skin_check import pins
from store.db.records import Capture, Lesion, Specimen
from tests.records import DOCTOR, add_patient, excise, photograph_of
from tests.samples import photograph
from tests.webui.clinic_day import draw
from tests.webui.serving import serve

_COUNT = "addEventListener('pointerdown', () => sessionStorage.taps = 1 + +sessionStorage.taps)"
_MAP = ".map:not([hidden])"
# The map is found and measured in one step, as a push may replace it at any moment.
_IN_MAP = """([selector, x, y]) => {
  const map = document.querySelector(selector), box = map.getBoundingClientRect();
  const at = new DOMPoint(x, y).matrixTransform(map.getScreenCTM());
  return { x: at.x - box.x, y: at.y - box.y };
}"""


@pytest.fixture
def daemon(hand, stocked):
    with serve(stocked) as (url, running):
        hand.sign_in(url)
        hand.go = lambda path: hand.page.goto(url + path)
        yield running


def tap_map(hand, x, y):
    """Tap a point of the map that is shown, in its own units."""
    shown = hand.page.locator(_MAP).first
    shown.wait_for()
    shown.tap(position=hand.page.evaluate(_IN_MAP, [_MAP, x, y]))
    hand.rest()


def press(daemon):
    daemon.station._last_press = float("-inf")
    daemon.station.press()


def taps(hand):
    """The taps since the last call."""
    return hand.page.evaluate("() => [+sessionStorage.taps, sessionStorage.taps = 0][0]")


def test_a_first_visit_takes_14_taps_and_an_excision_with_its_report_8(hand, daemon, stocked):
    page = hand.page
    excise(stocked, photograph_of(stocked, b"1", add_patient(stocked, "OLD")).lesion, "H27-0141")
    page.add_init_script(_COUNT)
    page.reload()
    taps(hand)
    hand.tap("Patients")
    hand.type("Code", "A17")
    hand.tap("New patient A17")
    places = {"Back of trunk (left)": (142, 60), "Leg (right)": (40, 160), "Face": (50, 14)}
    for number, (name, point) in enumerate(places.items()):
        if number:
            hand.tap("New lesion")
        hand.sees("Tap its place")
        tap_map(hand, *point)
        expect(page.locator(".placing p")).to_have_text(name)
        daemon.feed.camera.file = photograph(100 + number)[0]
        hand.capture()
        hand.sees_cases()
    assert taps(hand) == 14
    made = lesions.of_patient(stocked, patients.record_with_code(stocked, "A17"))
    assert [each.lesion.site for each in made] == ["posterior torso", "lower extremity", "face"]
    for name in "Record", "Excise or biopsy", "H27-0142", "Save":
        hand.tap(name)
    hand.tap("Lists")
    hand.follow(page.locator("li", has_text="H27-0142").get_by_text("Report"))
    for name in "Nevus", "Save":
        hand.tap(name)
    expect(page.locator("#state")).to_contain_text("Nevus (histopathology)")
    assert taps(hand) == 8


def test_a_place_is_named_by_its_point_and_no_press_loses_it(hand, daemon, stocked):
    page = hand.page
    lesion = photograph_of(stocked, photograph(100)[0], add_patient(stocked)).lesion
    for sheet, point, name in (
        ("Sides", (64, 70), "Back of trunk (left)"),
        ("Head", (165, 50), "Scalp (right)"),
        ("Hands", (150, 60), "Palm (right)"),
        ("Feet", (48, 40), "Sole (left)"),
        ("Hands", (52.8, 107), "Fingernail (left)"),
    ):
        hand.go(f"/lesions/{lesion}/place")
        hand.follow(page.locator("[data-show]", has_text=sheet))
        tap_map(hand, *point)
        hand.tap("Save")
        expect(page.locator("h1")).to_contain_text(name)
    hand.go(f"/lesions/{lesion}/place")
    hand.follow(page.locator("[data-show]", has_text="Body"))
    tap_map(hand, 40, 160)
    hand.tap("Zoom in")
    expect(page.locator(".current")).to_be_in_viewport()
    hand.inspect("place")
    press(daemon)
    hand.sees("The button was pressed")
    expect(page.get_by_label("Leg")).to_be_checked()
    hand.tap("Face")
    expect(page.locator(".current")).to_have_count(0)
    hand.tap("Save")
    placed = stocked.get(Lesion, lesion)
    assert (placed.site, placed.map_x) == ("face", None)
    assert len(lesions.chart(stocked, lesion).captures) == 2


def test_numbers_on_a_crowded_map_are_readable_and_zooming_shows_them_all(hand, daemon, stocked):
    patient = add_patient(stocked)
    for number in range(16):
        lesion = photograph_of(stocked, b"%d" % number, patient).lesion
        point = f"{0.71 + 0.025 * (number % 4):.3f}", f"{0.25 + 0.025 * (number // 4):.3f}"
        lesions.place(stocked, lesion, "posterior torso", point, DOCTOR)
    hand.go(f"/patients/{patient}?by=map")
    numbers = hand.page.locator(".mark text").locator("visible=true")
    assert 1 < numbers.count() < 8
    assert hand.hard_to_read() == []
    hand.page.locator(".zoom").dispatch_event("dblclick")
    expect(numbers).to_have_count(16)
    assert hand.hard_to_read() == []


def test_the_pictures_of_many_lesions_are_fetched_as_they_come_into_view(hand, daemon, stocked):
    patient = add_patient(stocked)
    for _ in range(70):
        photograph_of(stocked, photograph(101)[0], patient)
    hand.go(f"/patients/{patient}")
    pictures = hand.page.locator(".tiles img")
    expect(pictures.first).not_to_have_js_property("naturalWidth", 0)
    expect(pictures.last).to_have_js_property("src", "")
    pictures.last.scroll_into_view_if_needed()
    expect(pictures.last).not_to_have_js_property("naturalWidth", 0)


def test_a_record_takes_a_press_only_while_it_is_on_the_screen(hand, daemon, stocked):
    patient = add_patient(stocked)
    lesion = photograph_of(stocked, photograph(100)[0], patient).lesion
    for away, expected in ("/", None), (f"/patients/{patient}", None), (None, lesion):
        hand.go(f"/lesions/{lesion}")
        expect(hand.page.locator("#patient")).to_contain_text("Lesion 1")
        if away:
            hand.go(away)
        press(daemon)
        hand.sees_cases()
        assert stocked.get(Capture, daemon.station.screen.capture).lesion == expected
    expect(hand.page.locator("#patient")).to_contain_text("Lesion 1")


def test_a_round_with_a_change_an_overview_and_a_slipped_glove(hand, daemon, stocked, clock):
    page, patient = hand.page, add_patient(stocked, "2026-0217")
    known = [photograph_of(stocked, photograph(101)[0], patient).lesion for _ in range(32)]
    for number in range(40):
        add_patient(stocked, f"2026-1{number:03d}")
    clock.wait(180)
    hand.tap("Patients")
    hand.type("Code", "2026")
    hand.sees("The first 30 of 41")
    hand.type("Code", "0217")
    expect(page.locator("#found .primary")).to_have_text(["Examine"])
    hand.follow(page.locator("#found a"))
    for tile in page.locator(".tiles .card").all():
        expect(tile).to_be_in_viewport(ratio=0.99)
    hand.inspect("all lesions")
    hand.tap("Examine")
    hand.sees("32 of 32 left")
    hand.capture()
    hand.follow(page.locator("a", has_text="Marked change"))
    hand.inspect("which lesion")
    hand.tap("It is lesion 1. Show what has changed")
    hand.sees("area")
    hand.tap("Back")
    hand.sees_cases()
    expect(page.get_by_role("link", name="Over time")).to_be_visible()
    expect(page.get_by_text("Marked change")).to_have_count(0)

    hand.go(f"/captures/{daemon.station.screen.capture}/border")
    for outline in [(0.3, 0.3), (0.7, 0.3), (0.7, 0.36)], [(0.3, 0.3), (0.7, 0.3), (0.5, 0.8)]:
        draw(page, outline)
        expect(page.locator("#save")).to_be_enabled()
        assert stocked.db["borders"].count == 0
        hand.tap("Undo")
        expect(page.locator("#save")).to_be_disabled()
    hand.tap("Back")
    hand.tap("Next: 2")
    hand.tap("Overview")
    hand.capture()
    hand.tap("Pin lesions")
    tap_map(hand, 100, 60)
    page.get_by_label("Lesion 2", exact=True).tap()
    hand.inspect("overview")
    hand.tap("Pin it")
    assert [each.lesion for each in pins.of_patient(stocked, patient)] == [known[1]]
    hand.tap("Back")
    hand.tap("Next: 2")
    expect(page.locator(".place .pin")).to_be_visible()
    hand.tap("31 of 32 left")
    hand.tap("Most changed")
    expect(page.locator(".tiles .card").first.locator(".caution")).to_be_visible()


def test_dates_depths_and_risk_factors_take_few_taps(hand, daemon, stocked):
    page, patient = hand.page, add_patient(stocked)
    lesion = photograph_of(stocked, photograph(100)[0], patient).lesion
    specimen = excise(stocked, lesion)
    hand.go(f"/lesions/{lesion}/specimen?item={specimen}")
    field = page.get_by_label("Done or planned on")
    field.fill("31/03/2026")
    field.tap()
    hand.inspect("calendar")
    for name in "Previous month", "17", "Save":
        hand.tap(name)
    assert stocked.get(Specimen, specimen).day == "2026-02-17"
    hand.go(f"/lesions/{lesion}/note")
    for key in "0.8":
        hand.key(key)
    expect(page.get_by_label("Note")).to_have_value("0.8")
    hand.inspect("keyboard")
    patients.save(stocked, patient, "A1", "", "", DOCTOR, patients.Background(note="On warfarin"))
    hand.go(f"/patients/{patient}/details")
    hand.inspect("details")
    for name in "Female", "II", "Yes", "Save":
        hand.tap(name)
    hand.sees("Female, phototype II, has had a melanoma. On warfarin")
