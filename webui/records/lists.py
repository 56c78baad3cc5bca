"""The work lists."""

from flask import Blueprint, render_template

from clinic.records import views, work_lists
from webui.common.context import station, use
from webui.common.forms import page_number

pages = Blueprint("lists", __name__)


@pages.get("/lists", defaults={"name": "histology"})
@pages.get(f"/lists/<any({', '.join(work_lists.NAMES)}):name>")
def work(name: str) -> str:
    view = use(views.work_list_view, name, page_number())
    station().session.saw_listed(row.patient for row in view.rows if row.patient)
    return render_template("records/lists.html", **vars(view))
