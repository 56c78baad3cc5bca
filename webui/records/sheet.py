"""The A4 sheet that every PDF is printed on. All lengths are in millimetres."""

import unicodedata
from datetime import date

from fpdf import FPDF, Align, XPos, YPos
from fpdf.enums import MethodReturnValue

from clinic.common import notices
from pipeline.fonts import font_file
from pipeline.text import Text
from webui.common.context import daemon, who
from webui.common.language import day, translate

LEFT, WIDTH, FOOT = 15, 180, 272
LINE, _NAME_WIDTH = 5.2, 32
_RIGHT_TO_LEFT = ("R", "AL")  # Unicode's classes; with no text shaping, these would print backwards


class Sheet(FPDF):
    """A page that prints the code point of any character that it cannot set, and says so."""

    def __init__(self) -> None:
        super().__init__()
        self._spelled_out = False
        self.alias_nb_pages("")  # or else "{nb}" in a user's text becomes the number of pages
        self.add_font("sans", "", font_file())
        self.add_font("sans", "B", font_file(bold=True))
        self.set_margins(LEFT, 15)
        self.set_auto_page_break(True, self.h - FOOT)

    def printable(self, text: str) -> str:
        """Translate a text, and spell out whatever the present font cannot print rightly."""
        known, text = getattr(self.current_font, "cmap", {}), translate(text)

        def spelled(char: str) -> str:
            prints = ord(char) in known and unicodedata.bidirectional(char) not in _RIGHT_TO_LEFT
            return char if prints else f"[U+{ord(char):04X}]"

        shown = "".join(map(spelled, text))
        self._spelled_out |= shown != text
        return shown

    def paragraph(self, text: str, size: float = 10, style: str = "", height: float = LINE) -> None:
        """Print from here to the right margin, on as many lines as it takes."""
        self.set_font("sans", style, size)
        text = self.printable(text)
        self.multi_cell(0, height, text, align=Align.L, new_x=XPos.LMARGIN, new_y=YPos.NEXT)

    def fact(self, name: str, text: str) -> None:
        self.set_font("sans", "B", 10)
        self.cell(_NAME_WIDTH, LINE, self.printable(name))
        self.paragraph(text)
        self.ln(1)

    def count_lines(self, text: str, width: float, size: float, style: str = "") -> int:
        """Return how many lines a paragraph of this width would take."""
        self.set_font("sans", style, size)
        text = self.printable(text)
        if self.get_string_width(text) < width - 2 * self.c_margin:  # far quicker than a dry run
            return 1
        lines = self.multi_cell(width, LINE, text, dry_run=True, output=MethodReturnValue.LINES)
        return len(lines)  # type: ignore[arg-type]

    def has_room_for(self, text: str) -> bool:
        """Tell whether a fact fits on this page, and leaves two lines after it."""
        return self.get_y() + (self.count_lines(text, WIDTH - _NAME_WIDTH, 10) + 2) * LINE <= FOOT

    def footer(self) -> None:
        made = Text(
            "Made by %(name)s on %(day)s with Lesionary, which gives no diagnosis.",
            name=who().name,
            day=day(date.today()),
        )
        simulated = [notices.SIMULATED] if daemon().simulated else []
        self.set_y(FOOT)
        foot = " ".join(map(translate, [*simulated, made, notices.NOT_CERTIFIED]))
        self.paragraph(foot, 8, height=4)
        if self._spelled_out:
            spelled = Text(
                "A character that cannot be printed is given as [U+ its Unicode number]."
            )
            self.paragraph(spelled, 8, height=4)
