"""The clinic's figures, the lesions behind each, and the ten that a lesion was shown."""

from datetime import date, timedelta

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from clinic.figures import behind, figures
from clinic.figures.figure import Scope
from clinic.figures.self_audit import CAUTION
from pipeline.text import Text
from webui.common.context import go, station, use, who
from webui.common.forms import page_number, typed

_RECENT_DAYS = {Text("Last 30 days"): 30, Text("Last 3 months"): 91, Text("Last 12 months"): 365}

pages = Blueprint("figures", __name__)


def _scope() -> Scope:
    """Return the scope that the address names. Only an administrator sees a colleague's figures."""
    scope = figures.typed_scope(*(request.args.get(n, "") for n in ("first", "last", "clinician")))
    if not (who().admin or scope.is_by(who().name)):
        abort(403)
    return scope


@pages.get("/figures")
def page() -> str:
    found = use(figures.figures, _scope())
    return render_template("figures/figures.html", caution=CAUTION, **vars(found))


@pages.get("/figures/choose")
def choose() -> str:
    """Offer the periods and the clinicians."""
    found, today = use(figures.choices), date.today()
    periods: dict[str, tuple[str | None, str | None]] = {Text("All time"): (None, None)}
    for name, days in _RECENT_DAYS.items():
        periods[name] = (today - timedelta(days - 1)).isoformat(), today.isoformat()
    periods |= {year: (f"{year}-01-01", f"{year}-12-31") for year in found.years}
    names = found.clinicians if who().admin else [who().name]
    return render_template("figures/choose.html", scope=_scope(), periods=periods, names=names)


@pages.post("/figures/choose")
def choose_days() -> ResponseReturnValue:
    return go(
        ".page", **vars(figures.typed_scope(typed("first"), typed("last"), typed("clinician")))
    )


@pages.get("/figures/lesions")
def lesions() -> str:
    found, name = use(figures.figures, _scope()), request.args.get("figure", "")
    view = use(behind.group_view, found, name, request.args.get("group", ""), page_number())
    station().session.saw_listed(row.patient.id for row in view.rows)
    return render_template(
        "figures/lesions.html", scope=found.scope, is_audit=name in found.audit, **vars(view)
    )


@pages.get("/lesions/<lesion>/shown")
def shown(lesion: str) -> str:
    chart = station().look_at_lesion(lesion)
    return render_template(
        "figures/shown.html", chart=chart, **vars(use(behind.review_view, chart))
    )
