import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from clinic.common.status import status
from store.db.database import Store
from tests.client import Client

ROOT = Path(__file__).parents[2]


def test_the_built_wheel_runs_the_demo_and_leaves_real_data_alone(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    for compiled in ROOT.glob("pipeline/**/*.nb[ci]"):  # spares a minute of compiling them again
        copy = tmp_path / "site" / compiled.relative_to(ROOT)
        copy.parent.mkdir(exist_ok=True)
        shutil.copy(compiled, copy)
    # The folder that it runs in comes first on the path, so the wheel's files are the ones used.
    where = [sys.executable, "-c", "import pipeline; print(pipeline.__file__)"]
    assert str(tmp_path) in subprocess.check_output(where, cwd=tmp_path / "site", text=True)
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
            page = Client(re.search(r"http://\S+/", demo.stdout.readline())[0])
            assert "keyboard" in page.get(re.search(r"/static/\w+/page.js", page.get("/"))[0])
            page.post("/sign-in", name="Demo")
            assert "Histology overdue: 1" in page.get("/")
            assert "Cancers with a benign majority: " in page.get("/figures")
            assert "S-106" in page.get("/request")
            assert " of 72" in page.get("/quiz/progress")
            page.post("/device/language", language="it")
            assert "Scatta" in page.get("/")
            page.post("/device/language", language="en")
            page.post("/capture")
            result = page.result()
        finally:
            demo.terminate()
    assert demo.returncode == 0
    assert result.count('class="rank marked"') == 10
    with Store(tmp_path / "data") as real:
        assert status(real).captures == 0
