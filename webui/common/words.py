"""The page's words for what the store holds, and for each way in which a press can end."""

from clinic.bedside.screen import Stage
from clinic.common.audit import Action
from pipeline.describe import channels
from pipeline.names import Doubt, Fault
from pipeline.text import Text
from webui.common.discretion import Telling

DIAGNOSES = {
    "nevus": Telling("Nevus"),
    "melanoma": Telling("Melanoma"),
    "basal cell carcinoma": Telling("Basal cell carcinoma"),
    "squamous cell carcinoma": Telling("Squamous cell carcinoma"),
    "actinic keratosis": Telling("Actinic keratosis"),
    "benign keratosis": Telling("Benign keratosis"),
    "dermatofibroma": Telling("Dermatofibroma"),
    "vascular lesion": Telling("Vascular lesion"),
    "other": Telling("Other"),
}
# These fit under a small picture.
SHORT_DIAGNOSES = DIAGNOSES | {
    "basal cell carcinoma": Telling("BCC"),
    "squamous cell carcinoma": Telling("SCC"),
    "actinic keratosis": Telling("Actinic ker."),
    "benign keratosis": Telling("Benign ker."),
    "vascular lesion": Telling("Vascular"),
}
CONFIRMATIONS = {
    "histopathology": Text("histopathology"),
    "follow-up": Text("follow-up"),
    "confocal microscopy": Text("confocal"),
    "expert consensus": Text("consensus"),
    "as published": Text("as published"),
    "simulated": Text("simulated"),
    None: Text("not confirmed"),
}
MALIGNANCIES = {
    "benign": Telling("benign"),
    "uncertain": Telling("uncertain"),
    "malignant": Telling("malignant"),
}
SITES = {
    "face": Text("Face"),
    "head/neck": Text("Head, neck"),
    "anterior torso": Text("Chest, abdomen"),
    "posterior torso": Text("Back of trunk"),
    "upper extremity": Text("Arm"),
    "lower extremity": Text("Leg"),
    "palms/soles": Text("Palms, soles"),
    "nail": Text("Nail"),
    "mucosa": Text("Mucosa"),
}
SHORT_SITES = {
    "anterior torso": Text("Ant. trunk"),
    "posterior torso": Text("Post. trunk"),
    "upper extremity": Text("Upper limb"),
    "lower extremity": Text("Lower limb"),
    "palms/soles": Text("Acral"),
}
# With those that only an imported table gives.
SITE_NAMES = SITES | {"torso": Text("Trunk"), "hand/foot": Text("Hand or foot")}
REGIONS = {
    "face": Text("Face, neck"),
    "acral": Text("Palms, soles"),
}
RANKINGS = {
    "overall": Text("Overall"),
    "colour": Text("Colour"),
    "border": Text("Border"),
    "texture": Text("Texture"),
    "shape": Text("Shape"),
    "pattern": Text("Pattern"),
}
LIGHT_MODES = {
    "polarised": Text("Polarised"),
    "non-polarised": Text("Non-polarised"),
}
TASKS = {
    "sync": Text("Sync"),
    "preview": Text("Preview of the import"),
    "import": Text("Import"),
    "export": Text("Export"),
    "remove": Text("Remove a collection"),
    "erase": Text("Erase the patient"),
    "verify": Text("Check the store"),
    "eject": Text("Eject"),
    "upgrade": Text("Upgrade"),
}
HINTS = {
    Fault.BLURRED: Text("Out of focus"),
    Fault.BURNT: Text("Too bright"),
    Fault.DARK: Text("Too dark"),
    Fault.GLARE: Text("Glare"),
    Fault.NO_LESION: Text("No lesion in view"),
}
# What is wrong with a capture, in the few words that fit beside its result.
CAUTIONS = HINTS | {
    Fault.NOT_DERMOSCOPY: Text("Not dermoscopy?"),
    Doubt.DISAGREEMENT: Text("Check the border"),
    Doubt.LEAVES_FIELD: Text("Leaves the field"),
    Doubt.SEVERAL: Text("Several lesions?"),
}
BORDER_DOUBTS = (Doubt.DISAGREEMENT, Doubt.SEVERAL)  # correcting the border settles these
CHANNELS = {channel.name: channel.title for channel in channels.CHANNELS}
ACTIONS = {
    Action.SIGNED_IN: Text("signed in"),
    Action.PIN_FAILED: Text("entered a wrong PIN"),
    Action.ACCOUNT_ADDED: Text("added an account"),
    Action.ACCOUNT_REMOVED: Text("removed an account"),
    Action.PIN_SET: Text("set a PIN"),
    Action.RECOVERED: Text("used the recovery code"),
    Action.KEY_SET: Text("set the key"),
    Action.CLOCK_SET: Text("confirmed the date"),
    Action.CALIBRATED: Text("calibrated"),
    Action.LETTERHEAD: Text("named the clinic or the room"),
    Action.VIEWED: Text("viewed"),
    Action.LISTED: Text("viewed in a list"),
    Action.CREATED: Text("created"),
    Action.AMENDED: Text("amended"),
    Action.CONSENT: Text("recorded consent or refusal"),
    Action.MERGED: Text("merged"),
    Action.UNMERGED: Text("undid a merge"),
    Action.CAPTURED: Text("photographed"),
    Action.ASSIGNED: Text("filed a photograph"),
    Action.DISCARDED: Text("discarded a photograph"),
    Action.RESTORED: Text("brought back a photograph"),
    Action.BORDER: Text("corrected a border"),
    Action.NOTED: Text("added a note"),
    Action.DECIDED: Text("recorded a decision"),
    Action.NOTE_CORRECTED: Text("corrected or withdrew a note"),
    Action.SPECIMEN: Text("recorded or corrected a specimen"),
    Action.SPECIMEN_CANCELLED: Text("cancelled a specimen"),
    Action.REPORTED: Text("entered or corrected a report"),
    Action.REPORT_WITHDRAWN: Text("withdrew a report"),
    Action.TREATMENT: Text("decided on further treatment"),
    Action.FOLLOW_UP: Text("booked a follow-up"),
    Action.FOLLOW_UP_CANCELLED: Text("cancelled a follow-up"),
    Action.FOLLOW_UP_DONE: Text("accepted a photograph as a follow-up"),
    Action.REGISTER: Text("exported the register"),
    Action.KEPT: Text("kept a record from an erasure"),
    Action.DIAGNOSED: Text("entered a diagnosis"),
    Action.FINDINGS: Text("ticked findings"),
    Action.IMPRESSION: Text("gave a first impression"),
    Action.TEACHING_NOTE: Text("changed a teaching note"),
    Action.VISIT_REPORT: Text("exported a visit report"),
    Action.REQUEST: Text("exported a pathology request"),
    Action.PDF: Text("exported a PDF"),
    Action.DICOM: Text("exported as DICOM"),
    Action.SHARED: Text("exported cases for sharing"),
    Action.IMPORTED: Text("imported a collection"),
    Action.IMPORT_REMOVED: Text("removed a collection"),
    Action.SYNCED: Text("synced"),
    Action.HELD_ACCEPTED: Text("accepted held changes"),
    Action.HELD_REJECTED: Text("rejected held changes"),
    Action.WRITTEN_OFF: Text("wrote off missing work"),
    Action.ERASED: Text("erased records"),
}
# What happened, and the next step.
REFUSALS = {
    Stage.NO_CAMERA: (
        Text("No picture from the camera. Nothing was saved."),
        Text("Check the scope's cable, then capture again."),
    ),
    Stage.NOT_SAVED: (
        Text("The photograph could not be saved."),
        Text("The disk may be full or faulty. Call whoever looks after this device."),
    ),
    Stage.DISK_FULL: (
        Text("The disk is full. Nothing was saved."),
        Text("Back up with a sync, which frees no space. Then ask for a larger disk."),
    ),
    Stage.POOR_PICTURE: (
        Text("The photograph is too poor to search."),
        Text("It has been saved. Capture again."),
    ),
    Stage.NOT_DERMOSCOPY: (
        Text("This does not look like a picture through a dermatoscope."),
        Text("It has been saved. Rest the scope on the skin, and capture again."),
    ),
    Stage.NOT_COVERED: (
        Text("Nail and mucosa are not covered."),
        Text("The photograph is saved for the record and for follow-up."),
    ),
    Stage.FILTERED_OUT: (
        Text("No case passes these filters."),
        Text("The rest of the atlas may have similar cases."),
    ),
    Stage.NO_LESION: (
        Text("No lesion found."),
        Text("Centre the lesion, with some skin around it, and capture again."),
    ),
    Stage.EMPTY_ATLAS: (
        Text("The atlas is empty."),
        Text("Import a collection of confirmed cases, then capture again."),
    ),
    Stage.FAILED: (
        Text("The search failed."),
        Text("Capture again. If it fails twice, call whoever looks after this device."),
    ),
}
