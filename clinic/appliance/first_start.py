"""Give a new device its volume, key, language and administrator."""

from clinic.access import accounts, recovery
from clinic.appliance import clock, volume
from clinic.appliance.daemon import Daemon
from clinic.appliance.language import choose_language
from clinic.common.audit import Clinician
from pipeline.errors import AccountError
from store.db.damage import stores_set_aside


def is_due(daemon: Daemon) -> bool:
    """Return whether the device still has to be set up: it has no volume, or no account."""
    if daemon.station:
        return not accounts.accounts(daemon.station.store)
    return not daemon.has_volume


def ways(daemon: Daemon) -> list[str]:
    """Return how this device may get its code: make a "new" one, "join" with one, or "keep" it."""
    if daemon.station and recovery.has_key(daemon.station.store):
        return ["keep"]
    # A volume that exists has its code already, and a new one would not open it.
    return ["join"] if daemon.root and daemon.has_volume else ["new", "join"]


def follows_damage(daemon: Daemon) -> bool:
    """Return whether the device is being set up again because its store was damaged."""
    return bool(daemon.station and stores_set_aside(daemon.folder))


def finish(
    daemon: Daemon, *, language: str, code: str, name: str, pin: str, passphrase: str
) -> None:
    """Make the volume, the key and the first administrator.

    `code` is the recovery code. It is empty if the store has its key already.
    """
    accounts.check_account(name, pin)
    with daemon.opening:
        if not is_due(daemon):
            raise AccountError("this device has been set up already")
        if daemon.root and not daemon.has_volume:
            volume.check_passphrase(passphrase)
            daemon.root.ask("vault", "format", secret=passphrase, code=recovery.read_code(code))
            daemon.has_volume = True
        elif daemon.root and code:  # the paper in hand must be the one that opens this volume
            daemon.root.ask("vault", "unlock", secret=recovery.read_code(code))
        store, clinician = (daemon.station or daemon.open()).store, Clinician(name)
        if code or not recovery.has_key(store):
            recovery.adopt(store, code, clinician)
        choose_language(store, daemon, language)
        clock.confirm(store, clinician)
        accounts.add_account(store, name, pin, clinician, admin=True)
