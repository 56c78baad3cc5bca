"""A sheet about one patient, under the clinic's letterhead. All lengths are in millimetres."""

import io
from collections.abc import Sequence
from typing import Any

from clinic.reports.plates import Plate
from pipeline.text import Text
from webui.common.language import day, number, translate
from webui.records import wording
from webui.records.sheet import FOOT, LEFT, WIDTH, Sheet

GAP, CAPTION = 3, 4.5
SHAPE = 2 / 3  # the height of a photograph's place, over its width
_TOP = 15
_RULE, _QUIET = 170, 90  # levels of grey
SIZE_NOTE = Text("A size is the longest diameter of the border on the photograph.")


class Letter(Sheet):
    """A sheet that repeats on each further page whose it is, so that no page goes astray."""

    def __init__(self, letterhead: Any) -> None:
        super().__init__()
        self._letterhead, self._whose, self._first_page = letterhead, "", 0

    def begin(self, title: str, patient: Any, details: Sequence[str | None]) -> None:
        """Begin a patient's letter on a new page."""
        self._whose, self._first_page = wording.identity(patient), self.page_no() + 1
        self.add_page()
        clinic = self._letterhead
        if clinic.name:
            self.paragraph(clinic.name, 13, "B", height=6)
        for line in filter(None, [clinic.address, clinic.contact]):
            self.paragraph(line, 9, height=4.2)
        if self.get_y() > _TOP:
            self.rule()
        self.paragraph(title, 15, "B", height=9)
        self.paragraph(self._whose, 11, "B", height=6)
        if line := " · ".join(translate(each) for each in details if each):
            self.paragraph(line, 9)
        self.ln(GAP)

    def header(self) -> None:
        if self.page_no() > self._first_page:
            page = translate(Text("page %(number)s", number=self.page_no() - self._first_page + 1))
            self.set_x(LEFT)
            self.paragraph(f"{self._whose} · {page}", 9, "B")
            self.ln(1)

    def rule(self) -> None:
        with self.local_context(draw_color=_RULE):
            self.line(LEFT, self.get_y() + 1, LEFT + WIDTH, self.get_y() + 1)
        self.ln(2.5)

    def make_room(self, height: float) -> None:
        """Go on to a new page unless so much fits on this one, or this one is nearly empty."""
        if self.get_y() + height > FOOT and self.get_y() > 2 * _TOP:
            self.add_page()

    def caption(self, middle: float, y: float, text: str) -> None:
        """Centre one small line under something that ends at `y`."""
        self.set_font("sans", "", 7.5)
        text = self.printable(text)
        with self.local_context(text_color=_QUIET):
            self.text(middle - self.get_string_width(text) / 2, y + 3.2, text)

    def plate(self, plate: Plate | None, x: float, width: float, absent: str) -> None:
        """Print a photograph at this height, over its day and size. `absent` stands for none."""
        y, height, middle = self.get_y(), width * SHAPE, x + width / 2
        if plate and plate.jpeg:
            self.image(io.BytesIO(plate.jpeg), x, y, width, height, keep_aspect_ratio=True)
        else:
            with self.local_context(draw_color=_RULE):
                self.rect(x, y, width, height)
            self.caption(middle, y + height / 2 - 2, Text("Damaged here") if plate else absent)
        if plate:
            size = f" · {number(plate.diameter_mm, '0.0')} mm" if plate.diameter_mm else ""
            self.caption(middle, y + height, day(plate.capture.local_day) + size)
