"""An estimate of the time from a press to its painted results on a Pi, stage by stage.

The network's matrix arithmetic is counted, and taken at the Pi's rate. The rest of the daemon's
work is timed here as processor time, and scaled. The browser is timed under Chromium's throttle.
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
# From the arrival of a result's HTML until a frame has been drawn with all of its pictures.
_TIME_THE_BROWSER = """window.EventSource = class extends EventSource {
  constructor(url) {
    super(url);
    this.addEventListener('message', async ({ data, timeStamp }) => {
      if (/Hold still|Searching/.test(data) || !window.painted) return;
      const frame = () => new Promise(requestAnimationFrame);
      await frame();
      await Promise.all([...document.querySelectorAll('.cases img')].map(each => each.decode()));
      await frame();
      painted(document.querySelector('.cases') && (performance.now() - timeStamp) / 1000);
    });
  }
}"""
_PRESS = """() => new Promise(done => {
  window.painted = done;
  document.querySelector('#capture').click();
})"""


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
    here, browser = _presses(folder, paths)
    here["decode"] = median(_decoding(path.read_bytes()) for path in paths)
    for board in _BOARDS:
        times = {name: board.slower * seconds for name, seconds in here.items()}
        for name, each in passes.items():
            times[name] = 2 * each.multiply_adds / board.flops + board.slower * each.other_seconds
        times["browser"] = browser[board]
        report(f"{board.name}, each on one core", _listed(times))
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


def _presses(folder: Path, paths: list[Path]) -> tuple[dict[str, float], dict[Board, float]]:
    """Press for each file. Returns each stage's median time here, and the browser's as a Pi's."""
    presses, browser = [], {}
    with _serving(folder, paths) as url, _clocks() as latest, touchscreen(url) as page:
        page.add_init_script(_TIME_THE_BROWSER)
        page.reload()
        throttle = page.context.new_cdp_session(page)
        for board in _BOARDS:
            throttle.send("Emulation.setCPUThrottlingRate", {"rate": board.slower})
            painted = []
            for _ in paths:
                time.sleep(1)
                latest.clear()
                if seconds := page.evaluate(_PRESS):  # or the picture was refused
                    painted.append(seconds)
                    presses.append(dict(latest))
            browser[board] = median(painted)
    here = {
        stage: median(sum(press[name] for _, name in functions) for press in presses)
        for stage, functions in _STAGES.items()
    }
    return here, browser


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
