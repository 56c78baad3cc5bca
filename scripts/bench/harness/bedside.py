"""The daemon as a process of its own, with a browser or a plain client in front of it."""

import json
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from clinic.access import accounts
from clinic.common.audit import CONSOLE
from scripts.bench.harness.processes import command
from scripts.bench.harness.year import DOCTOR
from store.db.database import Store
from tests.client import Client

PIN = "2468"
_AFTER_SAVING = 0.31  # seconds; with the wait for the frame, just longer than the lock-out


@dataclass(frozen=True)
class Running:
    url: str
    pid: int
    client: Client
    ready_seconds: float


def add_doctor(store: Store) -> None:
    if not accounts.clinician_named(store, DOCTOR.name):
        accounts.add_account(store, DOCTOR.name, PIN, CONSOLE, admin=True)


@contextmanager
def daemon(folder: Path, camera: Path, *options: object) -> Iterator[Running]:
    """Ready, and signed in."""
    with Store(folder) as store:
        add_doctor(store)
    start = time.perf_counter()
    serve = command(folder, "serve", "--camera", camera, "--port", 0, *options)
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = re.findall(r"http://\S+(?=/)", next(iter(process.stdout or [])))[0]
            client = Client(url)
            while '"ready":true' not in client.get("/healthz"):
                time.sleep(0.05)
            seconds = time.perf_counter() - start
            client.post("/sign-in", name=DOCTOR.name, pin=PIN)
            yield Running(url, process.pid, client, seconds)
        finally:
            process.terminate()


@contextmanager
def touchscreen(url: str) -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 800, "height": 480}, has_touch=True)
        page.goto(url)
        page.get_by_label("PIN", exact=True).fill(PIN)
        page.get_by_role("button", name="Sign in").tap()
        page.wait_for_selector("#live img")
        yield page


def press(client: Client) -> float:
    """Seconds from a press to its result's HTML. It returns once the next press would count."""
    with client.open("/events?bedside") as events:
        screens = (json.loads(line[5:]) for line in events if line.startswith(b"data:"))
        before, start = next(screens)["presses"], time.perf_counter()
        client.post("/capture")
        saved = time.perf_counter()
        for screen in screens:
            if screen["presses"] > before and not re.search("Hold still|Searching", screen["html"]):
                break
        seconds = time.perf_counter() - start
    time.sleep(max(0, saved + _AFTER_SAVING - time.perf_counter()))
    return seconds
