"""What must be said beside every answer and refusal, on any screen or sheet."""

from collections.abc import Sequence

from pipeline.names import Doubt, Fault


def translatable(text: str) -> str:
    """Marks a text for Babel's extractor; the page translates it when it is shown."""
    return text


NOT_A_DIAGNOSIS = translatable("Not a diagnosis: benign neighbours do not exclude melanoma.")
NOT_CERTIFIED = translatable("Not a certified medical device. Tested mostly on light skin.")
REFUSAL = translatable("This tells nothing about the lesion.")
UNFAMILIAR = translatable("Nothing in the atlas looks like this.")
SIMULATED = translatable("Demo: every lesion here is simulated.")
ADVICE: dict[str, str] = {
    Fault.BLURRED: translatable(
        "Out of focus: rest the scope on the skin, refocus and hold still."
    ),
    Fault.BURNT: translatable("Too bright: lower the scope's light."),
    Fault.DARK: translatable("Too dark: switch on or raise the scope's light."),
    Fault.GLARE: translatable("Glare: add gel and press out bubbles, or use polarised light."),
    Fault.NO_LESION: translatable("Centre the lesion, with some skin around it."),
    Doubt.DISAGREEMENT: translatable("The border is uncertain: check it."),
    Doubt.LEAVES_FIELD: translatable("The lesion leaves the field: centre it, or magnify less."),
    Doubt.SEVERAL: translatable("There may be several lesions: check that this is the right one."),
}


def for_answer(familiar: bool, faults: Sequence[Fault] = (), *, simulated: bool) -> list[str]:
    return [
        *([SIMULATED] if simulated else []),
        *(ADVICE[fault] for fault in faults),
        *([] if familiar else [f"{UNFAMILIAR} {REFUSAL}"]),
        f"{NOT_A_DIAGNOSIS} {NOT_CERTIFIED}",
    ]
