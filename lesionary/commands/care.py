"""Commands that look after the store and the hardware."""

import sys
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

import click

from lesionary.settings import PORT
from lesionary.stores import open_existing
from lesionary.terminal import harmless, json_option, progress, say, say_json
from pipeline.errors import DamagedStoreError
from store.db.data_folder import has_store


@click.command()
@click.option("--share", is_flag=True, help="Only the next thirtieth, as each night does.")
@click.option("--set-aside", is_flag=True, help="Move a damaged store aside, for a restore.")
@json_option
@click.pass_obj
def verify(data: Path, share: bool, set_aside: bool, as_json: bool) -> None:
    """Check every stored record and image."""
    from clinic.appliance.verify import Findings, verify
    from store.db import damage

    if not has_store(data):
        raise click.ClickException(harmless(f"There is no store in {data}"))
    try:
        with open_existing(data) as store, progress("Verifying") as report:
            found = verify(store, report, share=share)
    except DamagedStoreError as error:
        found = Findings(problems=[str(error)], unsound=True)
    aside = damage.set_aside(data) if found.unsound and set_aside else None
    if as_json:
        say_json(asdict(found))
    else:
        for problem in found.problems:
            say(problem)
        checked = f"{found.changes:,} changes and {found.images:,} images checked"
        say(f"{checked}, {len(found.problems):,} problems")
    if found.gaps:
        say("Some work of other devices has not arrived: sync with an up-to-date stick.", err=True)
    if aside:
        say(f"The store is now in {aside}. Restore with 'key use' and 'sync'.", err=True)
    sys.exit(1 if found.problems else 0)


@click.command()
@click.argument("code")
@click.option("--imported/--not-imported", default=None, help="Imported lesions with that code.")
@click.option("--source", "sources", multiple=True, help="Only those of this imported patient.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@click.pass_obj
def erase(
    data: Path, code: str, imported: bool | None, sources: tuple[str, ...], yes: bool
) -> None:
    """Erase the patient with this CODE: images, records and audit trail.

    Damaged stores that were set aside may hold the patient too, so they are deleted.
    """
    from clinic.common.audit import CONSOLE
    from clinic.records.erasure import erase_patient
    from clinic.records.patients import imported_under, listed, record_with_code

    with open_existing(data) as store:
        found = imported_under(store, code) if imported is not False else []
        sources = _named_sources({each.source_patient or "" for each in found}, sources, imported)
        lesions = [each for each in found if each.source_patient in sources]
        patient = record_with_code(store, code, needed=not lesions)
        codes = listed(store, patient).codes if patient else []
        if len(codes) > 1:
            say(f"These records are merged as one person, and go together: {', '.join(codes)}")
        if not yes:
            click.confirm("Erase this patient for good, on every device and stick?", abort=True)
        erase_patient(store, patient, CONSOLE, lesions)
    say("Erased. Sync every stick and device to finish.")


def _named_sources(
    found: set[str], named: tuple[str, ...], imported: bool | None
) -> tuple[str, ...]:
    """Return the imported patients to erase. One that shares the code may be someone else."""
    if {*named} - found:
        raise click.ClickException("--source must name an imported patient who has this code")
    if named or not found:
        return named
    if imported and len(found) == 1:
        return tuple(found)
    way = "--imported" if len(found) == 1 else "--source for each that is this person,"
    names = harmless(", ".join(sorted(found)))
    raise click.ClickException(f"imports have this code too ({names}): say {way} or --not-imported")


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=PORT, help="Of the running daemon.")
@click.option("--compile", "only_compile", is_flag=True, help="Only compile and try the kernels.")
@json_option
@click.pass_obj
def doctor(data: Path, port: int, only_compile: bool, as_json: bool) -> None:
    """Check the hardware, time a search, and say what to do about each fault."""
    from clinic.appliance.checks import doctor

    if only_compile:
        import_module("clinic.appliance.controls"), import_module("webui.app")
    checks = [doctor.check_kernels()] if only_compile else doctor.examine(data, port)
    if as_json:
        say_json([asdict(check) for check in checks])
    for check in [] if as_json else checks:
        verdict = "FAULT" if check.advice else "?" if check.finding == doctor.NO_SENSOR else "ok"
        say(f"{verdict:6}{check.part}: {check.finding}")
        if check.advice:
            say(f"      {check.advice}")
    sys.exit(1 if any(check.advice for check in checks) else 0)


COMMANDS = (verify, erase, doctor)
