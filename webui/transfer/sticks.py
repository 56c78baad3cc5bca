"""The sticks that are plugged in: sync, export, upgrade and eject."""

from functools import partial

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from clinic.access import recovery
from clinic.common.status import last
from clinic.common.sync_trouble import sync_trouble
from clinic.records import patients
from clinic.transfer import exports, starter
from clinic.transfer.exchange import Report
from clinic.transfer.held import Verdict
from clinic.transfer.sync import sync, write_off_missing
from webui.common.context import bound, daemon, go, station, use, who
from webui.common.forms import typed
from webui.common.guards import admin
from webui.common.tasks import start_on_stick

pages = Blueprint("sticks", __name__, url_prefix="/sticks")


@pages.get("")
def page() -> str:
    mounted = daemon().sticks.mounted()
    return render_template(
        "transfer/sticks.html",
        sticks=mounted,
        starters={name for name, path in mounted.items() if starter.collections_on(path)},
        upgrades={name: daemon().upgrades.offered(path) for name, path in mounted.items()},
        has_key=use(recovery.has_key),
        last_sync=use(last, "sync"),
        trouble=use(sync_trouble),
    )


@pages.post("/sync")
def start_sync() -> ResponseReturnValue:
    run_sync, clinician = bound(sync), who()
    return start_on_stick("sync", lambda mount, progress: run_sync(mount, clinician, progress))


@pages.get("/held")
@admin
def held() -> ResponseReturnValue:
    """Show what the changes that the last sync held would do."""
    task = daemon().tasks.latest
    if not (task and isinstance(task.result, Report) and task.result.review):
        return go(".page")
    return render_template("transfer/held.html", review=task.result.review, stick=task.stick)


@pages.post("/held")
@admin
def settle_held() -> ResponseReturnValue:
    run_sync, clinician = bound(sync), who()
    verdict = Verdict(typed("code"), accept=bool(typed("accept")))
    if verdict.accept:
        station().session.confirm(clinician, typed("pin"))
    return start_on_stick(
        "sync", lambda mount, progress: run_sync(mount, clinician, progress, verdict=verdict)
    )


@pages.post("/write-off")
@admin
def write_off() -> ResponseReturnValue:
    use(write_off_missing, who())
    return go(".page")


@pages.post("/eject")
def eject() -> ResponseReturnValue:
    return start_on_stick("eject", lambda *_: None)


@pages.route("/export", methods=["GET", "POST"])
@admin
def export() -> ResponseReturnValue:
    clinician, patient = who(), request.args.get("patient")
    if request.method == "GET":
        record = use(patients.root, patient) if patient else None
        return render_template(
            "transfer/export.html", sticks=daemon().sticks.mounted(), patient=record
        )
    if typed("kind") == "dicom":
        export_dicom = bound(exports.export_dicom)
        return start_on_stick(
            "export",
            lambda mount, progress: export_dicom(mount, patient, clinician, progress),
        )
    write = bound(exports.export_register)
    if typed("kind") != "register":
        write = partial(bound(exports.export_collection), credit=typed("credit"))
    return start_on_stick("export", lambda mount, progress: write(mount, clinician, progress))


@pages.post("/upgrade")
@admin
def upgrade() -> ResponseReturnValue:
    upgrades, name = daemon().upgrades, typed("name")
    return start_on_stick("upgrade", lambda mount, _: upgrades.install(mount, name), eject=False)
