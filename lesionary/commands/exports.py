"""Commands that export."""

from pathlib import Path

import click

from lesionary.stores import open_existing
from lesionary.terminal import progress, say

# It must exist, or a stick that is not mounted would leave patients' files on the plain disk.
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.group()
def export() -> None:
    """Write unencrypted files into a new folder."""


@export.command()
@click.argument("folder", metavar="DIR", type=_FOLDER)
@click.option("--patient", metavar="CODE", help="Only this patient.")
@click.pass_obj
def dicom(data: Path, folder: Path, patient: str | None) -> None:
    """Every photograph of a patient's lesion, as DICOM Dermoscopic Photography."""
    from clinic.common.audit import CONSOLE
    from clinic.records.patients import record_with_code, root
    from clinic.transfer.exports import export_dicom

    with open_existing(data) as store, progress("Exporting") as report:
        whose = None if patient is None else root(store, record_with_code(store, patient)).id
        written, count = export_dicom(store, folder, whose, CONSOLE, report)
    say(f"{count:,} files in {written}")


@export.command()
@click.argument("folder", metavar="DIR", type=_FOLDER)
@click.option("--credit", default="", help="Whom the other clinic's screen is to credit.")
@click.pass_obj
def cases(data: Path, folder: Path, credit: str) -> None:
    """The consenting patients' cases, de-identified, for another clinic to import."""
    from clinic.common.audit import CONSOLE
    from clinic.transfer.exports import export_collection

    with open_existing(data, simulated=False) as store, progress("Exporting") as report:
        written, count = export_collection(store, folder, CONSOLE, report, credit=credit)
    say(f"{count:,} cases in {written}")


@export.command()
@click.argument("folder", metavar="DIR", type=_FOLDER)
@click.pass_obj
def register(data: Path, folder: Path) -> None:
    """A CSV with one row for each lesion of the clinic's own patients."""
    from clinic.common.audit import CONSOLE
    from clinic.transfer.exports import export_register

    with open_existing(data) as store, progress("Exporting") as report:
        written, count = export_register(store, folder, CONSOLE, report)
    say(f"{count:,} lesions in {written}")


@export.command()
@click.argument("folder", metavar="DIR", type=_FOLDER)
@click.pass_obj
def signatures(data: Path, folder: Path) -> None:
    """The atlas's signatures and diagnoses, as a NumPy .npz file."""
    from clinic.common.audit import CONSOLE
    from clinic.learning.research_exports import export_signatures

    with open_existing(data) as store, progress("Preparing the atlas") as report:
        _say_shared("signatures", *export_signatures(store, folder, CONSOLE, report))


@export.command()
@click.argument("folder", metavar="DIR", type=_FOLDER)
@click.pass_obj
def judgements(data: Path, folder: Path) -> None:
    """Clinicians' "similar" and "not similar", with the photographs' signatures."""
    from clinic.common.audit import CONSOLE
    from clinic.learning.research_exports import export_judgements

    with open_existing(data) as store, progress("Exporting") as report:
        _say_shared("judgements", *export_judgements(store, folder, CONSOLE, report))


def _say_shared(what: str, folder: Path, count: int, withheld: int) -> None:
    say(f"{count:,} {what} in {folder}")
    if withheld:
        say(f"{withheld:,} more are left out, as no patient's consent to sharing covers them")


COMMANDS = (export,)
