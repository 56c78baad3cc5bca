"""Where things are, unless the command line says otherwise."""

import os
from pathlib import Path

PORT = 8750
DEMO_FOLDER = "demo"  # inside the data folder, with a store of its own


def default_data_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "lesionary"
