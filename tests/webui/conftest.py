import shutil
import threading
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright
from waitress import wasyncore

from tests.bedside import bedside
from webui.app import create_app
from webui.server import create_server


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A touchscreen. Any script error or breach of the security policy fails the test."""
    context = browser.new_context(has_touch=True, viewport={"width": 800, "height": 480})
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    yield page
    context.close()
    assert not faults


@pytest.fixture
def serve():
    @contextmanager
    def serve(store, port=0):
        with bedside(store) as (station, camera):
            server = create_server(create_app(station), port)
            thread = threading.Thread(target=server.run, daemon=True)
            thread.start()
            try:
                yield f"http://127.0.0.1:{server.effective_port}", camera
            finally:
                server.trigger.pull_trigger(lambda: wasyncore.close_all(server._map))
                thread.join()
                server.task_dispatcher.shutdown()

    return serve
