"""What must be said beside every answer and refusal, on any screen or sheet."""


def translatable(text: str) -> str:
    """Marks a text for Babel's extractor; the page translates it when it is shown."""
    return text


NOT_A_DIAGNOSIS = translatable("Not a diagnosis: benign neighbours do not exclude melanoma.")
NOT_CERTIFIED = translatable("Not a certified medical device. Tested mostly on light skin.")
REFUSAL = translatable("This tells nothing about the lesion.")
UNFAMILIAR = translatable("Nothing in the atlas looks like this.")
SIMULATED = translatable("Demo: every lesion here is simulated.")


def for_answer(familiar: bool, *, simulated: bool) -> list[str]:
    return [
        *([SIMULATED] if simulated else []),
        *([] if familiar else [f"{UNFAMILIAR} {REFUSAL}"]),
        f"{NOT_A_DIAGNOSIS} {NOT_CERTIFIED}",
    ]
