import json
import re
import subprocess
import sys
import zipfile
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import HTTPCookieProcessor, Request, build_opener

from clinic.status import status
from store.database import Store


def test_the_built_wheel_runs_the_demo_and_leaves_real_data_alone(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run(build, cwd=Path(__file__).parents[2], check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    # The folder that it runs in comes first on the path, so the wheel's files are the ones used.
    command = [
        sys.executable,
        "-m",
        "lesionary",
        "--data",
        tmp_path / "data",
        "demo",
        "--port",
        "0",
    ]
    with subprocess.Popen(
        command, cwd=tmp_path / "site", stdout=subprocess.PIPE, text=True
    ) as demo:
        try:
            url = re.search(r"http://\S+/", demo.stdout.readline())[0]
            browser = build_opener(HTTPCookieProcessor(CookieJar()))
            token = re.search(r'token" content="(.+?)"', browser.open(url).read().decode())[1]
            assert browser.open(url + "static/bedside.js").status == 200
            browser.open(Request(url + "capture", b"", {"X-CSRFToken": token}))
            with browser.open(url + "events", timeout=90) as events:
                screens = (json.loads(e[5:])["html"] for e in events if e.startswith(b"data:"))
                result = next(html for html in screens if "Searching" not in html)
        finally:
            demo.terminate()
    assert demo.returncode == 0
    assert result.count('class="rank"') == 10
    assert list((tmp_path / "site").rglob("*.nbi"))
    with Store(tmp_path / "data") as real:
        assert status(real).captures == 0
