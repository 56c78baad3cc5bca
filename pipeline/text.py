"""Words for people, which the page can translate."""

from typing import Self


class Text(str):
    """An English message that remembers its template, and the values that were put into it."""

    template: str
    values: dict[str, object]

    def __new__(cls, template: str, /, **values: object) -> Self:
        text = super().__new__(cls, template % values if values else template)
        text.template, text.values = template, values
        return text
