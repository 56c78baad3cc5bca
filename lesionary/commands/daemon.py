"""Commands that run the daemon."""

import gc
import logging
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lesionary.settings import DEMO_FOLDER, PORT
from lesionary.terminal import PATH, progress, say
from pipeline.errors import CameraError

if TYPE_CHECKING:
    from device.camera.cameras import Camera

_PRESS_CORES = 4  # a Pi's; more would gain little on pictures so small

port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=PORT, show_default=True, help="On loopback."
)


@click.command()
@click.option(
    "--camera",
    metavar="auto|simulated|FOLDER",
    default="auto",
    help="'simulated' runs the demo; a folder's images are shown in turn.",
)
@click.option("--stick", type=PATH, multiple=True, help="A folder to offer as a stick.")
@click.option("--appliance", is_flag=True, help="Use the package's volume and root units.")
@port_option
@click.pass_obj
def serve(data: Path, camera: str, stick: tuple[Path, ...], appliance: bool, port: int) -> None:
    """Run the bedside: live view, capture, results and records."""
    _run(data, camera, port, stick, appliance)


@click.command()
@port_option
@click.pass_obj
def demo(data: Path, port: int) -> None:
    """Run the whole product on a simulated camera and atlas, kept apart from real data."""
    _run(data, "simulated", port)


def _run(
    data: Path, source: str, port: int, sticks: Sequence[Path] = (), appliance: bool = False
) -> None:
    from clinic.appliance.controls import Controls
    from clinic.appliance.daemon import Daemon
    from device.camera.feed import Feed
    from device.root_units import Root
    from device.sticks import Sticks
    from pipeline.network.inference import use_threads
    from webui.app import create_app, end_streams
    from webui.server import HOST, create_server

    logging.basicConfig(format="%(levelname)s %(message)s")
    use_threads(min(_PRESS_CORES, os.cpu_count() or 1))
    data, simulated = data.resolve(), source == "simulated"  # lgpio changes the working directory
    feed, root = Feed(_camera(source)), Root() if appliance and not simulated else None
    folder = data / DEMO_FOLDER if simulated else data
    sticks = [path.resolve() for path in sticks]
    if simulated and not sticks:
        sticks = [folder / "stick"]
    daemon = Daemon(folder, feed, Sticks(root, sticks), root, simulated=simulated)
    server = create_server(app := create_app(daemon), port)

    def stop(*_: object) -> None:
        end_streams(app)
        sys.exit(0)

    for each in signal.SIGTERM, signal.SIGINT:
        signal.signal(each, stop)
    if simulated:
        _stock_demo(folder)
    with feed, daemon, Controls(daemon, lambda: signal.raise_signal(signal.SIGTERM)):
        gc.freeze()
        gc.set_threshold(5000)  # requests do make cycles
        say(f"Lesionary is at http://{HOST}:{server.effective_port}/ (Ctrl+C stops it)")
        server.run()
    if daemon.failure:
        raise daemon.failure


def _camera(source: str) -> "Camera":
    from device.camera.auto_camera import AutoCamera
    from device.camera.cameras import FolderCamera, SimulatedCamera
    from store.folders import list_images

    if source in ("auto", "simulated"):
        return AutoCamera() if source == "auto" else SimulatedCamera()
    if not Path(source).is_dir():
        raise CameraError(f"the camera {source} is not 'auto', 'simulated' or a folder")
    return FolderCamera(list_images([Path(source).resolve()]))


def _stock_demo(folder: Path) -> None:
    from clinic.appliance.demo import stock
    from clinic.appliance.demo_year import add_year
    from clinic.atlas.signatures import load_atlas
    from store.db.database import Store

    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # it may hold real data one day
    with Store(folder, simulated=True) as store:
        (folder / "stick").mkdir(exist_ok=True)
        with progress("Drawing the demo's lesions") as report:
            stock(store, report)
        with progress("Preparing the atlas") as report:
            add_year(store, load_atlas(store, report))


COMMANDS = (serve, demo)
