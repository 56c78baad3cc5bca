import socket
from contextlib import ExitStack
from urllib.parse import urlsplit
from urllib.request import urlopen

import numpy as np
import pytest
from playwright.sync_api import expect

from clinic.demo import stock
from store.database import Store
from tests.bedside import until
from tests.samples import as_file, make_collection, photograph, run_import, skin_file

expect.set_options(timeout=60_000)
PAINTED = "[...document.querySelectorAll('#result img')].every(i => i.naturalWidth > 0)"


def capture(page):
    expect(page.locator("#live img")).to_be_visible()
    page.get_by_role("button", name="Capture").tap()


@pytest.mark.parametrize(("width", "height"), [(800, 480), (720, 1280), (1200, 1920)])
def test_one_tap_shows_ten_cases_with_no_scrolling(page, serve, stocked, width, height):
    page.set_viewport_size({"width": width, "height": height})
    with serve(stocked) as (url, _):
        page.goto(url)
        capture(page)
        expect(page.locator(".cases li")).to_have_count(10)
        until(lambda: page.evaluate(PAINTED))
        for part in *page.locator(".cases li, button").all(), page.get_by_text("do not exclude"):
            expect(part).to_be_in_viewport(ratio=0.99)
        assert page.evaluate("document.documentElement.scrollWidth") == width
        expect(page.locator(".banner")).to_have_count(0)


def test_a_refusal_replaces_the_last_result_and_says_it_tells_nothing(page, serve, stocked):
    with serve(stocked) as (url, camera):
        page.goto(url)
        capture(page)
        expect(page.locator(".cases li")).to_have_count(10)
        camera.file = skin_file()
        page.wait_for_timeout(500)
        capture(page)
        expect(page.get_by_text("No lesion found")).to_be_visible()
        camera.file = as_file(np.full((450, 600, 3), 255, np.uint8))
        page.wait_for_timeout(500)
        capture(page)
        expect(page.get_by_text("Too bright")).to_be_visible()
        expect(page.get_by_text("tells nothing about the lesion")).to_be_visible()
        expect(page.locator(".cases li")).to_have_count(0)


def test_a_lost_camera_leaves_no_frozen_picture_and_comes_back(page, serve, store):
    with serve(store) as (url, camera):
        page.goto(url)
        expect(page.locator("#live img")).to_be_visible()
        camera.file = None
        expect(page.locator("#live img")).to_be_hidden()
        camera.file = photograph(0)[0]
        capture(page)
        expect(page.get_by_text("The atlas is empty")).to_be_visible()


def test_the_page_recovers_from_a_restart(page, serve, stocked):
    with serve(stocked) as (url, _):
        page.goto(url)
        expect(page.locator("#live img")).to_be_visible()
    expect(page.get_by_text("not answering")).to_be_visible()
    with serve(stocked, urlsplit(url).port):
        expect(page.get_by_text("not answering")).to_be_hidden()
        capture(page)
        expect(page.locator(".cases li")).to_have_count(10)


def test_markup_in_a_table_stays_text(page, serve, store, tmp_path):
    markup = "<img src=x id=injected>{{7*7}}"
    run_import(store, make_collection(tmp_path / "set", [100], attribution=lambda _: markup))
    with serve(store) as (url, _):
        page.goto(url)
        capture(page)
        expect(page.locator(".credits")).to_contain_text(markup)
        expect(page.locator("#injected")).to_have_count(0)


def test_the_demo_says_that_it_is_simulated(page, serve, tmp_path):
    with Store(tmp_path, simulated=True) as store:
        stock(store, size=12)
        with serve(store) as (url, camera):
            camera.file = photograph(3)[0]
            page.goto(url)
            capture(page)
            expect(page.locator(".cases li")).to_have_count(10)
            expect(page.locator(".banner")).to_contain_text("simulated")


def test_open_streams_never_use_up_the_threads(serve, store):
    with serve(store) as (url, _), ExitStack() as stack:
        for _ in range(30):
            viewer = stack.enter_context(
                socket.create_connection(("127.0.0.1", urlsplit(url).port))
            )
            viewer.sendall(b"GET /events HTTP/1.1\r\nHost: localhost\r\n\r\n")
        with urlopen(f"{url}/healthz", timeout=30) as reply:
            assert reply.status == 200


def test_an_unfamiliar_picture_gets_a_message_instead_of_ten_strangers(page, serve, stocked):
    image = np.full((450, 600, 3), 235, np.uint8)
    image[200:250, 100:500] = image[60:250, 100:150] = (0, 90, 30)
    with serve(stocked) as (url, camera):
        camera.file = as_file(image)
        page.goto(url)
        capture(page)
        expect(page.get_by_text("Nothing in the atlas looks like this")).to_be_visible()
        expect(page.locator(".cases li")).to_have_count(0)
