import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.bedside import NAME, PIN, running
from tests.webui.hand import SIZES, Hand
from webui.app import create_app

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def hand(browser):
    """On a touchscreen. Any script error or breach of the security policy fails the test."""
    context = browser.new_context(has_touch=True, viewport={"width": 800, "height": 480})
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.on("response", lambda reply: reply.status >= 500 and faults.append(reply.url))
    yield Hand(page)
    context.close()
    assert not faults


@pytest.fixture(params=SIZES, ids=str)
def sized(hand, request):
    hand.page.set_viewport_size(dict(zip(("width", "height"), request.param, strict=True)))
    return hand


@pytest.fixture
def client(store):
    """Signed in, with no browser. `finish` waits for the latest task."""
    with running(store) as daemon:
        app = create_app(daemon)
        app.config["WTF_CSRF_ENABLED"] = False
        client = app.test_client()
        client.post("/sign-in", data={"name": NAME, "pin": PIN})
        client.finish = lambda: daemon.tasks.latest.finished.wait()
        yield client
