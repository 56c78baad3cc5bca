"""Take the README's picture from the demo."""

import re
import shutil
import subprocess
import sys
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright


def main() -> None:
    with TemporaryDirectory() as data, sync_playwright() as playwright:
        command = [sys.executable, "-m", "lesionary", "--data", data, "demo", "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
            try:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1000, "height": 600})
                page.goto(re.findall(r"http://\S+/", next(iter(demo.stdout or [])))[0])
                page.wait_for_selector("#live img")
                page.click("#capture")
                page.wait_for_selector(".cases li")
                page.wait_for_timeout(1000)
                page.screenshot(path="docs/bedside.png")
            finally:
                demo.terminate()


if __name__ == "__main__":
    main()
