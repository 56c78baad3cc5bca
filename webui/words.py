"""The page's words for what the store holds, and for each way in which a press can end."""

from clinic.notices import translatable
from clinic.screen import Stage

DIAGNOSES = {
    "nevus": translatable("Nevus"),
    "melanoma": translatable("Melanoma"),
    "basal cell carcinoma": translatable("Basal cell carcinoma"),
    "squamous cell carcinoma": translatable("Squamous cell carcinoma"),
    "actinic keratosis": translatable("Actinic keratosis"),
    "benign keratosis": translatable("Benign keratosis"),
    "dermatofibroma": translatable("Dermatofibroma"),
    "vascular lesion": translatable("Vascular lesion"),
    "other": translatable("Other"),
}
CONFIRMATIONS = {
    "histopathology": translatable("histopathology"),
    "follow-up": translatable("follow-up"),
    "confocal microscopy": translatable("confocal"),
    "expert consensus": translatable("consensus"),
    "as published": translatable("as published"),
    "simulated": translatable("simulated"),
}
# What happened, and the next step.
REFUSALS = {
    Stage.NO_CAMERA: (
        translatable("No picture from the camera. Nothing was saved."),
        translatable("Check the scope's cable, then capture again."),
    ),
    Stage.NOT_SAVED: (
        translatable("The photograph could not be saved."),
        translatable("The disk may be full or faulty. Call whoever looks after this device."),
    ),
    Stage.NO_LESION: (
        translatable("No lesion found."),
        translatable("Centre the lesion, with some skin around it, and capture again."),
    ),
    Stage.EMPTY_ATLAS: (
        translatable("The atlas is empty."),
        translatable("Import a collection of confirmed cases, then capture again."),
    ),
    Stage.FAILED: (
        translatable("The search failed."),
        translatable("Capture again. If it fails twice, call whoever looks after this device."),
    ),
}
