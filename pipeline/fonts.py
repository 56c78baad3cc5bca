"""The font of sheets and PDFs: DejaVu Sans, which has accented letters. Matplotlib brings it."""

from importlib.resources import files


def font_file(*, bold: bool = False) -> str:
    name = "DejaVuSans-Bold" if bold else "DejaVuSans"
    return str(files("matplotlib") / f"mpl-data/fonts/ttf/{name}.ttf")
