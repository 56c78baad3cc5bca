"""A lesion's record: its state and timeline, its place, merges, change over time and PDF."""

from flask import Blueprint, Response, render_template, request
from flask.typing import ResponseReturnValue

from clinic.common.audit import Action, log
from clinic.records import diagnoses, lesions, timeline, views
from clinic.records.lesions import Chart
from clinic.skin_check.views import over_time_view
from webui.common.context import go, pictures, station, use, who
from webui.common.documents import download, save_on_stick
from webui.common.forms import typed
from webui.common.guards import passive
from webui.records import parts, wording

pages = Blueprint("lesions", __name__, url_prefix="/lesions/<lesion>")
pages.add_app_template_global(wording, "say")  # type: ignore[arg-type]


@pages.get("")
def page(lesion: str) -> str:
    chart = station().look_at_lesion(lesion)
    return render_template(
        "records/lesion/lesion.html", chart=chart, timeline=use(timeline.of_chart, chart)
    )


@pages.get("/place")
def place(lesion: str) -> str:
    chart = station().look_at_lesion(lesion)
    if not (part := parts.chosen(chart)):
        return parts.question(chart)
    (own,) = (each for each in use(views.parts_of, chart) if each.lesion.id == part)
    placed = use(lesions.of_patient, chart.patient.id)
    return render_template(
        "records/lesion/place.html", chart=chart, part=part, own=own, placed=placed
    )


@pages.post("/place")
def save_place(lesion: str) -> ResponseReturnValue:
    use(lesions.place, parts.posted(lesion), typed("site"), (typed("x"), typed("y")), who())
    return go("bedside.page") if request.args.get("back") else go(".page", lesion=lesion)


@pages.get("/conflict")
def conflict(lesion: str) -> str:
    view = use(views.conflict_view, lesion)
    chart = station().look_at_lesion(lesion) if view.lesion.patient else None
    return render_template("records/lesion/conflict.html", chart=chart, **vars(view))


@pages.post("/conflict")
def settle(lesion: str) -> ResponseReturnValue:
    use(diagnoses.settle, lesion, typed("change"), who())
    return go("lists.work", name="conflicts")


@pages.get("/merge")
def merge(lesion: str) -> str:
    """Offer the patient's other lesions or, with `into`, show the two that would become one."""
    chart = station().look_at_lesion(lesion)
    others = [
        b for b in use(lesions.of_patient, chart.patient.id) if b.lesion.id != chart.lesion.id
    ]
    for other in others:
        if other.lesion.id == request.args.get("into"):
            return render_template("records/lesion/merging.html", chart=chart, other=other)
    return render_template(
        "records/lesion/merge.html", chart=chart, others=others, parts=use(views.parts_of, chart)
    )


@pages.post("/merge")
def save_merge(lesion: str) -> ResponseReturnValue:
    use(lesions.merge, lesion, typed("into"), who())
    return go(".page", lesion=lesion)


@pages.get("/part")
def part(lesion: str) -> str:
    chart = station().look_at_lesion(lesion)
    return render_template("records/lesion/part.html", chart=chart, leaving=lesion)


@pages.post("/part")
def save_parting(lesion: str) -> ResponseReturnValue:
    use(lesions.unmerge, lesion, who(), request.form.getlist("taking"))
    return go(".page", lesion=lesion)


@pages.get("/follow-up")
def show_over_time(lesion: str) -> str:
    """Compare the photographs `earlier` and `later`, or else the best pair."""
    chart, since = station().look_at_lesion(lesion), request.args.get("since", type=int)
    named = [request.args.get(name, "") for name in ("earlier", "later")]
    view = use(over_time_view, pictures(), chart, named, since)
    return render_template("records/lesion/follow_up.html", chart=chart, **vars(view))


@pages.get("/follow-up/choose")
def choose_pair(lesion: str) -> str:
    return render_template("records/lesion/pair.html", chart=station().look_at_lesion(lesion))


@pages.get("/<earlier>/on/<later>.jpg")
@passive
def aligned(lesion: str, earlier: str, later: str) -> Response:
    return Response(use(views.aligned_picture, pictures(), earlier, later), mimetype="image/jpeg")


def _pdf(chart: Chart) -> bytes:
    from webui.records.pdf import lesion_pdf  # fpdf is slow to load

    file = lesion_pdf(chart)
    use(log, who(), Action.PDF, chart.lesion.id)
    return file


@pages.get("/lesion.pdf")
def pdf(lesion: str) -> Response:
    return download(_pdf(station().look_at_lesion(lesion)))


@pages.route("/pdf", methods=["GET", "POST"])
def save_pdf(lesion: str) -> ResponseReturnValue:
    chart = station().look_at_lesion(lesion)
    if request.method == "GET":
        return render_template("records/lesion/pdf.html", chart=chart)
    return save_on_stick(f"{chart.patient.code} - {chart.label}", _pdf(chart))
