"""A whole visit, by touch. `show(n)` puts the n-th lesion under the scope."""

import re

from playwright.sync_api import expect


def whole_visit(hand, show):
    page = hand.page
    hand.inspect("home")
    hand.tap("Open a patient")
    hand.type("Code", "AB-17")
    hand.inspect("finder")
    hand.tap("New patient AB-17")
    hand.sees("The next press makes a new numbered lesion")
    show(0)
    hand.capture()
    hand.sees_cases()
    hand.inspect("results")
    for part in (
        *page.locator(".cases li, #capture, .tally, .further").all(),
        page.get_by_text("do not exclude"),
    ):
        expect(part).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#patient")).to_contain_text("AB-17")
    _look_closer(hand)
    _record(hand)

    hand.tap("Scope")
    hand.tap("New lesion")
    show(1)
    hand.capture()
    hand.sees("Saved · AB-17 · Lesion 2")
    hand.tap("Back to the live view")
    hand.tap("Overview")
    hand.capture()
    hand.sees("Overview saved")
    hand.tap("Back to the live view")
    hand.tap("Next lesion")
    hand.sees("Lesion 1 ✓")
    hand.inspect("round")
    show(0)
    hand.capture()
    hand.sees_cases()
    hand.tap("Record")
    hand.inspect("lesion")
    hand.tap("Over time")
    hand.sees("area")
    hand.inspect("follow-up")
    assert "no change" not in page.inner_text("body").lower()
    hand.follow(page.locator(".chip"))
    hand.inspect("patient")
    hand.tap("Details")
    page.get_by_text("Consents to sharing: no").tap()
    hand.inspect("question")
    hand.follow(page.locator("dialog .primary"))
    hand.sees("Consents to sharing: yes")
    _histology(hand)


def _look_closer(hand):
    page = hand.page
    hand.tap("Hide the diagnoses")
    expect(page.locator(".cases strong, .tally")).to_have_count(0)
    hand.inspect("discreet")
    hand.tap("Show the diagnoses")
    expect(page.locator(".cases strong")).to_have_count(10)
    hand.tap("Device")
    hand.tap("Discreet mode")
    expect(page.get_by_role("button", name="Discreet mode", pressed=False)).to_be_visible()
    hand.tap("Scope")
    hand.follow(page.locator(".cases a").first)
    hand.tap("Not similar")
    expect(page.get_by_role("button", name="Not similar", pressed=True)).to_be_visible()
    hand.inspect("compare")
    hand.tap("Zoom in")
    transforms = page.locator(".zoom img").evaluate_all("all => all.map(i => i.style.transform)")
    assert transforms == ["translate(0%, 0%) scale(2)"] * 2
    hand.tap("In detail")
    expect(page.locator("details .meters").first).to_be_in_viewport()
    expect(page.locator(".diagrams li").last).to_contain_text(re.compile("centre|o’clock"))
    hand.inspect("diagrams")
    hand.tap("Back")
    hand.follow(page.locator("#query"))
    hand.tap("Without hair")
    hand.inspect("capture")
    hand.tap("Correct the border")
    hand.inspect("border")
    draw(page, [(0.4, 0.4), (0.6, 0.4), (0.62, 0.5), (0.6, 0.6), (0.4, 0.6)])
    hand.tap("Save")
    hand.sees_cases()


def draw(page, shares):
    box, touch = page.locator("#outline").bounding_box(), page.context.new_cdp_session(page)
    points = [
        {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]} for x, y in shares
    ]
    for kind, each in [
        ("touchStart", points[:1]),
        *(("touchMove", [p]) for p in points),
        ("touchEnd", []),
    ]:
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": each})


def _record(hand):
    page = hand.page
    hand.tap("Place")
    page.locator("[data-site='posterior torso']").first.tap()
    expect(page.get_by_label("Back of trunk")).to_be_checked()
    hand.inspect("place")
    hand.tap("Save")
    hand.tap("Record")
    hand.tap("Add a note")
    hand.type("Note", "Itches (2)")
    hand.inspect("note")
    hand.tap("Save")
    hand.sees("Itches (2)")
    hand.tap("Excise or biopsy")
    hand.type("Specimen number", "H-9")
    hand.inspect("specimen")
    hand.tap("Save")
    hand.sees("H-9")
    hand.tap("Follow up")
    hand.tap("6 months")
    hand.inspect("booking")
    hand.tap("Save")
    hand.sees("Follow-up due")


def _histology(hand):
    page = hand.page
    hand.tap("Close the patient")
    hand.tap("Lists")
    hand.sees("AB-17 · Lesion 1")
    hand.inspect("lists")
    hand.tap("Report")
    hand.tap("Melanoma")
    for _ in range(2):  # their borders differ, so neither is ticked
        page.locator(".card:not(:has(:checked))").first.tap()
    expect(page.locator("[name=text]")).to_be_in_viewport()
    hand.tap("Clear")
    hand.type("Breslow depth (mm)", "0.8")
    hand.inspect("report")
    hand.tap("Save")
    for text in "Melanoma (histopathology)", "Breslow 0.8 mm", "Needs further treatment":
        expect(page.locator("#state").get_by_text(text)).to_be_in_viewport(ratio=1)
    hand.inspect("reported")
    hand.tap("Needs further treatment")
    hand.inspect("treatment")
    hand.tap("Record the re-excision")
    hand.tap("Save")
    hand.tap("Report")
    hand.tap("Scar, no tumour left")
    hand.tap("Save")
    expect(page.locator("#state")).to_contain_text("Melanoma (histopathology)")
    expect(page.locator("#state")).not_to_contain_text("Needs further treatment")
    hand.sees("In the atlas")
    hand.tap("PDF")
    hand.tap("Save on the stick stick")
    hand.sees("Written to the folder")
    hand.tap("Scope")
    hand.capture()
    expect(page.locator(".cases li").first).to_contain_text("Melanoma")
    hand.sees("Saved · Unassigned")
    assert "AB-17" not in page.content()
    hand.tap("Assign")
    hand.follow(page.locator("#found a").first)
    hand.inspect("assign")
    hand.follow(page.locator("button.card").first)
    hand.sees("AB-17 · Lesion 1")
    hand.follow(page.locator("#query"))
    hand.tap("Discard")
    hand.sees("is discarded")
    hand.tap("Atlas")
    hand.inspect("atlas")
    hand.follow(page.locator(".card").first)
    hand.inspect("case")
    hand.tap("Device")
    hand.inspect("device")
    for name in (
        "Sync and sticks",
        "Camera and calibration",
        "Accounts",
        "Collections",
        "Audit trail",
    ):
        hand.tap("Device")
        hand.tap(name)
        hand.inspect(name)
    for action in "exported a PDF", "entered or corrected a report", "viewed":
        hand.sees(action)
    hand.tap("Lock")
    hand.sees("Locked")
    hand.inspect("locked")
