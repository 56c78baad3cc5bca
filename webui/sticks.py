"""What is done with a stick: sync, starter atlas, import, export and upgrade."""

from collections.abc import Callable
from pathlib import Path

from flask import Blueprint, jsonify, render_template, request
from flask.typing import ResponseReturnValue

from clinic import erasure, exports, patients, recovery, starter, stick_folders
from clinic.bulk import Progress
from clinic.importing import Preview, import_collection
from clinic.status import last
from clinic.sync import sync
from pipeline.errors import StickError
from webui.context import daemon, go, station, typed, who
from webui.guards import admin, passive

pages = Blueprint("sticks", __name__, url_prefix="/sticks")


def _mount() -> Path:
    if mount := daemon().sticks.mounted().get(request.values.get("stick", "")):
        return mount
    raise StickError("the stick is no longer plugged in")


def start_on_stick(
    kind: str, work: Callable[[Path, Progress], object], *, eject: bool = True
) -> ResponseReturnValue:
    mount, sticks = _mount(), daemon().sticks
    daemon().tasks.start(
        kind, lambda progress: work(mount, progress), lambda: eject and sticks.eject(mount)
    )
    return go("sticks.task")


@pages.get("")
def page() -> str:
    store, mounted = station().store, daemon().sticks.mounted()
    return render_template(
        "sticks.html",
        sticks=mounted,
        starters={name for name, path in mounted.items() if starter.collections_on(path)},
        upgrades={name: daemon().upgrades.offered(path) for name, path in mounted.items()},
        has_key=recovery.has_key(store),
        last_sync=last(store, "sync"),
    )


@pages.get("/news.json")
@passive
def news() -> ResponseReturnValue:
    task = daemon().tasks.latest
    return jsonify(
        state=[list(daemon().sticks.mounted()), daemon().tasks.busy],
        progress=task and task.progress,
    )


@pages.get("/task")
def task() -> ResponseReturnValue:
    latest = daemon().tasks.latest
    return (
        render_template("task.html", task=latest, busy=daemon().tasks.busy)
        if latest
        else go(".page")
    )


@pages.post("/stop")
def stop() -> ResponseReturnValue:
    if latest := daemon().tasks.latest:
        latest.stopping = True
    return go(".task")


@pages.post("/sync")
def start_sync() -> ResponseReturnValue:
    store, by = station().store, who()
    return start_on_stick("sync", lambda mount, progress: sync(store, mount, by, progress))


@pages.post("/eject")
def eject() -> ResponseReturnValue:
    return start_on_stick("eject", lambda *_: None)


@pages.post("/starter")
@admin
def load_starter() -> ResponseReturnValue:
    store, by = station().store, who()
    return start_on_stick(
        "import", lambda mount, progress: starter.load_starter(store, mount, by, progress)
    )


@pages.route("/import", methods=["GET", "POST"])
@admin
def choose_import() -> ResponseReturnValue:
    store, place = station().store, request.values.get("folder", "")
    listing, table = stick_folders.listing(_mount(), place), typed("table")
    if request.method == "GET":
        return render_template("import.html", listing=listing, stick=request.args["stick"])
    return start_on_stick(
        "preview",
        lambda _, progress: stick_folders.preview(store, listing, table, progress),
        eject=False,
    )


@pages.post("/import/confirm")
@admin
def confirm_import() -> ResponseReturnValue:
    store, by, latest = station().store, who(), daemon().tasks.latest
    if not (latest and latest.id == typed("task") and isinstance(latest.result, Preview)):
        raise StickError("that preview is out of date: choose the folder again")
    plan = latest.result.plan
    daemon().tasks.start("import", lambda progress: import_collection(store, plan, by, progress))
    return go(".task")


@pages.route("/collections", methods=["GET", "POST"])
@admin
def collections() -> ResponseReturnValue:
    store, by, name = station().store, who(), typed("name")
    if request.method == "GET":
        return render_template("collections.html", collections=stick_folders.collections(store))
    daemon().tasks.start("remove", lambda _: erasure.remove_import(store, name, by))
    return go(".task")


@pages.route("/export", methods=["GET", "POST"])
@admin
def export() -> ResponseReturnValue:
    store, by, patient = station().store, who(), request.args.get("patient")
    if request.method == "GET":
        record = patients.root(store, patient) if patient else None
        return render_template("export.html", sticks=daemon().sticks.mounted(), patient=record)
    if typed("kind") == "dicom":
        return start_on_stick(
            "export",
            lambda mount, progress: exports.export_dicom(store, mount, patient, by, progress),
        )
    return start_on_stick(
        "export", lambda mount, progress: exports.export_collection(store, mount, by, progress)
    )


@pages.post("/upgrade")
@admin
def upgrade() -> ResponseReturnValue:
    upgrades, name = daemon().upgrades, typed("name")
    return start_on_stick("upgrade", lambda mount, _: upgrades.install(mount, name), eject=False)
