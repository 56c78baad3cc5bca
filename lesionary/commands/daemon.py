"""Commands that run the daemon."""

import logging
import signal
import sys
from pathlib import Path

import click

from lesionary.settings import DEMO_FOLDER, PORT
from lesionary.terminal import progress, say
from pipeline.errors import CameraError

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
@port_option
@click.pass_obj
def serve(data: Path, camera: str, port: int) -> None:
    """Run the bedside page: live view, capture and results."""
    _run(data, camera, port)


@click.command()
@port_option
@click.pass_obj
def demo(data: Path, port: int) -> None:
    """Run the whole product on a simulated camera and atlas, kept apart from real data."""
    _run(data, "simulated", port)


def _run(data: Path, source: str, port: int) -> None:
    from clinic.demo import stock
    from clinic.signatures import load_atlas
    from clinic.visit import Station
    from device.cameras import Camera, FolderCamera, NoCamera, SimulatedCamera
    from device.feed import Feed
    from store.database import Store
    from store.folders import list_images
    from webui.app import create_app
    from webui.server import HOST, create_server

    logging.basicConfig(format="%(levelname)s %(message)s")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    simulated = source == "simulated"
    camera: Camera
    if simulated:
        camera = SimulatedCamera()
        data.mkdir(mode=0o700, parents=True, exist_ok=True)  # it may hold real data one day
    elif source == "auto":
        camera = NoCamera()
        say("This version drives no real camera: use --camera FOLDER or simulated.", err=True)
    elif Path(source).is_dir():
        camera = FolderCamera(list_images([Path(source)]))
    else:
        raise CameraError(f"the camera {source} is not 'auto', 'simulated' or a folder")
    with Store(data / DEMO_FOLDER if simulated else data, simulated=simulated) as store:
        feed = Feed(camera)
        station = Station(store, feed)
        server = create_server(create_app(station), port)
        if simulated:
            with progress("Drawing the demo's lesions") as report:
                stock(store, report)
            with progress("Preparing the atlas") as report:
                load_atlas(store, report)
        with feed, station:
            say(f"Lesionary is at http://{HOST}:{server.effective_port}/ (Ctrl+C stops it)")
            server.run()


COMMANDS = (serve, demo)
