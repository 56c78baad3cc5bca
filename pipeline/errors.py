"""Everything that Lesionary refuses. Each message names the cause, in words fit for a user."""


class LesionaryError(Exception):
    """The root of every refusal."""


class UnreadableImageError(LesionaryError):
    """A file is missing, damaged, not an image, or outside the size limits."""


class NoLesionError(LesionaryError):
    """Nothing in the frame stands out from the skin."""

    def __init__(self) -> None:
        super().__init__("no lesion found")


class CorrectionError(LesionaryError):
    """A tap or an outline gives no border."""


class EmptyAtlasError(LesionaryError):
    """There is no confirmed case to show."""

    def __init__(self) -> None:
        super().__init__("the atlas is empty: add confirmed cases with 'lesionary import'")


class LabelError(LesionaryError):
    """A label table, or one of its rows, cannot be understood."""


class MatrixError(LesionaryError):
    """Distance matrices cannot be read, written or fitted."""


class ModelError(LesionaryError):
    """A model folder cannot be used, or there is no model where one is needed."""


class StoreError(LesionaryError):
    """The data folder cannot be used."""


class CameraError(LesionaryError):
    """The camera gives no picture."""
