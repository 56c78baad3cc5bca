"""An estimate of the time from a press to its painted results on a Pi, stage by stage.

The network's matrix arithmetic is counted, and taken at the Pi's rate. The rest of the daemon's
work is timed here as processor time, and scaled. The browser draws each result under Chromium's
throttle, which needs an idle computer; its processor time, scaled, is given beside that.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

from playwright.sync_api import Page

from clinic.appliance.daemon import Daemon
from clinic.atlas import inspection
from clinic.bedside import head_start, worker
from clinic.bedside.live import BURST
from clinic.records import captures
from device.camera.cameras import FolderCamera
from device.camera.feed import Feed
from device.camera.mjpg import StreamedPicture
from device.sticks import Sticks
from pipeline import analysis
from pipeline.network import inference
from pipeline.network.model import Model
from pipeline.photograph import Photograph
from pipeline.quality import detail
from scripts.bench.harness.bedside import add_doctor, touchscreen
from scripts.bench.harness.operations import Pass, count_pass
from scripts.bench.harness.timing import report
from store.db.database import Store
from webui.app import create_app, end_streams
from webui.bedside import pushes
from webui.server import create_server

_TARGET = 0.6  # seconds, on a Pi 4
_FIRST_FRAME = 0.05  # seconds, on average, until a frame exposed after the press has arrived
_FLUSH = 0.01  # seconds, for an SSD on USB
_NETWORK_GAIN = 2.5  # what four threads are taken to gain, beside the camera and the browser
# Each stage, and the functions that do its work. The network's own time is left out of them.
_STAGES: dict[str, list[tuple[object, str]]] = {
    "border": [(head_start, "analyse")],
    "crop": [(analysis, "_read_pattern")],
    "channels": [(analysis, "describe"), (analysis, "find_faults")],
    "doubts": [(inspection, "find_doubts")],
    "save": [(captures, "save")],
    "search": [(worker, "answer_for")],
    "record": [(worker, "derived_from"), (worker, "record")],
    "page": [(pushes, "bedside_view"), (pushes, "render_template"), (pushes, "veiled")],
}
_PRESS = """async () => {
  document.querySelector('#capture').click();
  const frame = () => new Promise(requestAnimationFrame);
  while (document.querySelector('.cases, .message .notice')) await frame();
  while (!document.querySelector('.cases, .message .notice')) await frame();
  return document.querySelector('.cases') && document.querySelector('#screen').innerHTML;
}"""
# The seconds from a result's HTML until a frame has been drawn with all of its pictures.
_DRAW = """async html => {
  const screen = document.querySelector('#screen');
  const frame = () => new Promise(requestAnimationFrame);
  const start = performance.now();
  screen.innerHTML = html;
  await Promise.all([...screen.querySelectorAll('.cases img')].map(each => each.decode()));
  await frame();
  await frame();
  return (performance.now() - start) / 1000;
}"""


@dataclass(frozen=True)
class Board:
    """What is assumed of one core of a Pi."""

    name: str
    slower: int  # times, than a desktop's
    flops: float  # in a network's matrix arithmetic


_BOARDS = (Board("Pi 4", 10, 6e9), Board("Pi 5", 3, 20e9))


def run(folder: Path, camera: Path) -> Iterator[bool]:
    paths = sorted(camera.iterdir())
    with Store(folder) as store:
        add_doctor(store)
        assert store.model
        passes = _passes(store.model, paths[0].read_bytes())
    for name, each in passes.items():
        others = f"{each.other_seconds * 1e3:.1f} ms here in other operators"
        report(f"the network's {name}", f"{each.multiply_adds / 1e6:.0f} M multiply-adds; {others}")
    throttles = [1, *(board.slower for board in _BOARDS)]
    with _serving(folder, paths) as url, touchscreen(url) as page:
        here, results = _presses(page, len(paths))
        drawing = {slower: _drawing(page, results, slower) for slower in throttles}
    here["decode"] = median(_decoding(path.read_bytes()) for path in paths)
    for board in _BOARDS:
        times = {name: board.slower * seconds for name, seconds in here.items()}
        for name, each in passes.items():
            times[name] = 2 * each.multiply_adds / board.flops + board.slower * each.other_seconds
        times["browser"] = drawing[board.slower][0]
        report(f"{board.name}, each on one core", _listed(times))
        scaled = board.slower * drawing[1][1]
        other_way = _side_by_side(times | {"browser": scaled})
        figures = f"{scaled * 1e3:.0f} ms, which makes {other_way:.2f} s in all"
        report(f"{board.name}, the browser by its main thread's processor time", figures)
        total = _side_by_side(times)
        in_a_row = BURST + _FIRST_FRAME + 2 * _FLUSH + sum(times.values())
        yield report(
            f"{board.name}, press to results, estimated",
            f"{total:.2f} s, or {total + BURST - _FIRST_FRAME:.2f} s if a later frame is sharper;"
            f" {in_a_row:.2f} s with one stage after another",
            total <= _TARGET if board is _BOARDS[0] else None,
        )


def _listed(times: dict[str, float]) -> str:
    return ", ".join(f"{name} {seconds * 1e3:.0f}" for name, seconds in times.items()) + " ms"


def _side_by_side(times: dict[str, float]) -> float:
    """Return the length of the longest chain of stages, as the station runs them."""
    scored = _FIRST_FRAME + times["decode"]
    border = scored + times["border"] + times["first pass"] / _NETWORK_GAIN
    pattern = times["crop"] + times["second pass"] / _NETWORK_GAIN
    described = border + max(pattern, times["channels"], times["doubts"])
    saved = max(scored, BURST) + times["save"] + _FLUSH
    shown = times["search"] + times["record"] + _FLUSH + times["page"] + times["browser"]
    return max(described, saved) + shown


def _passes(model: Model, file: bytes) -> dict[str, Pass]:
    photograph = Photograph(file)
    image, field = photograph.cleaned, photograph.view.field
    crop = photograph.crop(field, model.crop_side)
    return {
        "first pass": count_pass(lambda: inference.read_view(model, image, field)),
        "second pass": count_pass(lambda: inference.read_pattern(model, crop)),
    }


def _decoding(file: bytes) -> float:
    start = time.thread_time()
    detail(StreamedPicture.of_frame(file, (1920, 1080)).image)
    return time.thread_time() - start


def _presses(page: Page, count: int) -> tuple[dict[str, float], list[str]]:
    """Press so many times. Returns each stage's median time here, and each result's HTML."""
    presses, results = [], []
    with _clocks() as latest:
        for _ in range(count):
            time.sleep(1)
            latest.clear()
            if html := page.evaluate(_PRESS):  # or the picture was refused
                results.append(html)
                presses.append(dict(latest))
    here = {
        stage: median(sum(press[name] for _, name in functions) for press in presses)
        for stage, functions in _STAGES.items()
    }
    return here, results


def _drawing(page: Page, results: list[str], slower: int) -> tuple[float, float]:
    """Draw each result again, with no live view. Returns the median wall and processor times."""
    browser = page.context.new_cdp_session(page)
    browser.send("Network.enable")
    browser.send("Network.setBlockedURLs", {"urls": ["*/live.jpg*"]})
    browser.send("Performance.enable", {"timeDomain": "threadTicks"})
    browser.send("Emulation.setCPUThrottlingRate", {"rate": slower})

    def worked() -> float:
        metrics = browser.send("Performance.getMetrics")["metrics"]
        return float(next(each["value"] for each in metrics if each["name"] == "TaskDuration"))

    walls, works = [], []
    for html in results:
        before = worked()
        walls.append(page.evaluate(_DRAW, html))
        works.append(worked() - before)
    browser.detach()
    return median(walls), median(works)


@contextmanager
def _serving(folder: Path, paths: list[Path]) -> Iterator[str]:
    """Run the daemon in this process, so that its functions can be timed."""
    with Feed(FolderCamera(paths)) as feed, Daemon(folder, feed, Sticks()) as daemon:
        server = create_server(app := create_app(daemon), 0)
        threading.Thread(target=server.run, daemon=True).start()
        while not daemon.health()["ready"]:
            time.sleep(0.2)
        yield f"http://127.0.0.1:{server.effective_port}"
        end_streams(app)


@contextmanager
def _clocks() -> Iterator[dict[str, float]]:
    """Keep the longest processor time of each function of `_STAGES`, less that of the network."""
    import onnxruntime

    latest: dict[str, float] = {}
    network: dict[int, float] = {}  # its time so far, by thread

    def now() -> float:
        return time.thread_time() - network.get(threading.get_ident(), 0)

    def clocked(name: str, function: Any) -> Any:
        def call(*arguments: Any, **options: Any) -> Any:
            start, result = now(), function(*arguments, **options)
            if name == "run":
                network[threading.get_ident()] = time.thread_time() - start
            else:
                latest[name] = max(latest.get(name, 0), now() - start)
            return result

        return call

    functions = [each for stage in _STAGES.values() for each in stage]
    with ExitStack() as patches:
        for owner, name in *functions, (onnxruntime.InferenceSession, "run"):
            patches.enter_context(patch.object(owner, name, clocked(name, getattr(owner, name))))
        yield latest
