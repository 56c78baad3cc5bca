"""Take the manual's pictures from the demo."""

import re
import shutil
import subprocess
import sys
from tempfile import TemporaryDirectory
from urllib.parse import urljoin

from playwright.sync_api import Page, sync_playwright


def _tour(page: Page) -> None:
    def tap(name: str) -> None:
        page.locator("main a, main button, .bar > a").filter(has_text=name).first.tap()
        page.wait_for_timeout(1500)

    def shoot(name: str) -> None:
        page.screenshot(path=f"docs/{name}.png")

    tap("Enter the demo")
    tap("Patients")
    page.locator("li", has_text="DEMO-1").get_by_text("Examine").tap()
    page.wait_for_timeout(1500)
    shoot("round")
    tap("of 2 left")
    shoot("patient")
    page.locator(".tiles .card").first.tap()
    page.wait_for_timeout(1500)
    tap("Over time")
    shoot("follow-up")
    tap("Scope")
    tap("New lesion")
    tap("Capture")
    page.wait_for_selector(".cases li")
    shoot("bedside")
    tap("Melanoma:")
    shoot("differential")
    tap("Scope")
    page.locator(".cases a").first.tap()
    page.wait_for_timeout(1500)
    shoot("compare")
    tap("Lists")
    tap("Needs further treatment")
    tap("DEMO-2")
    shoot("record")
    tap("Patients")
    tap("DEMO-3")
    tap("Visit report")
    address = urljoin(page.url, page.get_by_text("Download").get_attribute("href"))
    first_page = ["pdftoppm", "-png", "-r", "70", "-singlefile", "-", "docs/visit-report"]
    subprocess.run(first_page, input=page.request.get(address).body(), check=True)
    tap("Device")
    tap("Figures")
    shoot("figures")
    tap("Atlas")
    tap("Quiz")
    for choice in "Nevus", "Follow up":
        page.locator("label", has_text=choice).tap()
    tap("Answer")
    shoot("quiz")


def main() -> None:
    with TemporaryDirectory() as data, sync_playwright() as playwright:
        command = [sys.executable, "-m", "lesionary", "--data", data, "demo", "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
            try:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 800, "height": 480}, has_touch=True)
                page.goto(re.findall(r"http://\S+/", next(iter(demo.stdout or [])))[0])
                _tour(page)
            finally:
                demo.terminate()


if __name__ == "__main__":
    main()
