"""The checklist of a lesion's findings. It is today's, unless `item` names an earlier one."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from clinic.reports import findings
from webui.common.context import go, station, use, who
from webui.records import parts

pages = Blueprint("findings", __name__, url_prefix="/lesions/<lesion>/findings")


@pages.get("")
def form(lesion: str) -> str:
    chart, item = station().look_at_lesion(lesion), request.args.get("item")
    was = use(findings.of_chart, chart, item) if item else None
    if not (part := was.lesion if was else parts.chosen(chart)):
        return parts.question(chart)
    was = was or use(findings.of_today, part)
    return render_template("reports/findings.html", chart=chart, part=part, was=was)


@pages.post("")
def save(lesion: str) -> ResponseReturnValue:
    ticked = request.form.getlist("ticked")
    if item := request.args.get("item"):
        use(findings.correct, item, ticked, who())
    else:
        use(findings.tick, parts.posted(lesion), ticked, who())
    return go("lesions.page", lesion=lesion)


@pages.post("/withdraw")
def withdraw(lesion: str) -> ResponseReturnValue:
    use(findings.withdraw, request.args.get("item", ""), who())
    return go("lesions.page", lesion=lesion)
