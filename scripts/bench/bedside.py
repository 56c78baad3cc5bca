"""The daemon as a process of its own, with a browser or a plain client in front of it."""

import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from clinic import accounts
from clinic.audit import CONSOLE
from scripts.bench.processes import command
from scripts.bench.year import DOCTOR
from store.database import Store
from tests.client import Client

PIN = "2468"


@dataclass(frozen=True)
class Running:
    url: str
    pid: int
    client: Client
    ready_seconds: float


@contextmanager
def daemon(folder: Path, camera: Path, *options: object) -> Iterator[Running]:
    """Ready, and signed in."""
    with Store(folder) as store:
        if not accounts.clinician_named(store, DOCTOR.id):
            accounts.add_account(store, DOCTOR.id, PIN, CONSOLE, admin=True)
    start = time.perf_counter()
    serve = command(folder, "serve", "--camera", camera, "--port", 0, *options)
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = re.findall(r"http://\S+(?=/)", next(iter(process.stdout or [])))[0]
            client = Client(url)
            while '"ready":true' not in client.get("/healthz"):
                time.sleep(0.05)
            seconds = time.perf_counter() - start
            client.post("/sign-in", name=DOCTOR.id, pin=PIN)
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
    """Seconds from a press to its result's HTML."""
    time.sleep(0.25)  # with the press itself, longer than the lock-out
    with client.open("/events?bedside") as events:
        next(events)
        start = time.perf_counter()
        client.post("/capture")
        lines = (line for line in events if line.startswith(b"data:"))
        next(line for line in lines if b"Hold still" in line or b"Searching" in line)
        next(line for line in lines if b"Hold still" not in line and b"Searching" not in line)
        return time.perf_counter() - start
