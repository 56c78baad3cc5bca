"""The device's status, for the touchscreen."""

from dataclasses import dataclass
from typing import Any

from clinic.atlas import weights
from clinic.bedside.station import Station
from clinic.common.preferences import Preferences, preferences
from clinic.common.status import days_of_disk, last
from clinic.records import optics
from clinic.records.alerts import Alerts, alerts
from clinic.records.optics import Optics
from device import health
from pipeline.describe.channels import CHANNELS
from pipeline.names import GROUPS
from pipeline.text import Text

_YEAR = 365  # days


@dataclass(frozen=True)
class DeviceStatus:
    """What the Device page shows."""

    camera: str | None
    optics: Optics
    lesions: int | None  # in the atlas; None while it is being prepared
    disk: Text
    refit: dict[str, Any]
    adopted: str | None  # when the weights last changed
    shares: dict[str, tuple[float, float]]  # each group's, before and after that
    sync: dict[str, Any]
    verify: dict[str, Any]
    strained: bool  # by heat or under-voltage
    alerts: Alerts
    preferences: Preferences


def disk_room(free_bytes: int, days: int) -> Text:
    """Say how much of the disk is free, and how long that lasts at the present pace."""
    size = round(free_bytes / 1e9)
    if days > 10 * _YEAR:
        return Text("%(size)s GB free, enough for more than ten years", size=size)
    if days >= 2 * _YEAR:
        years = days // _YEAR
        return Text("%(size)s GB free, enough for about %(count)s years", size=size, count=years)
    return Text("%(size)s GB free, enough for about %(count)s days", size=size, count=days)


def device_status(station: Station) -> DeviceStatus:
    store, atlas, camera = station.store, station.worker.atlas, station.live.camera
    adoptions, shipped = weights.history(store, "overall"), weights.default(store.model, "overall")
    before = (adoptions[-2].shares if len(adoptions) > 1 else None) or shipped.shares
    now = weights.current(store, store.model).shares

    def share(shares: dict[str, float], group: str) -> float:
        return sum(shares.get(each.name, 0) for each in CHANNELS if each.group == group)

    return DeviceStatus(
        camera=camera,
        optics=optics.in_use(store, camera or ""),
        lesions=atlas.mix.total() if atlas else None,
        disk=disk_room(store.free_bytes(), days_of_disk(store)),
        refit=last(store, "refit"),
        adopted=adoptions[-1].time if adoptions else None,
        shares={group: (share(before, group), share(now, group)) for group in GROUPS},
        sync=last(store, "sync"),
        verify=last(store, "verify"),
        strained=bool(health.under_voltage()) or (health.temperature() or 0) >= health.HOT,
        alerts=alerts(store),
        preferences=preferences(store),
    )
