"""Which model makes the signatures."""

from pathlib import Path

from pipeline.errors import ModelError
from pipeline.network.model import Model, load_model
from store.db.data_folder import has_store
from store.db.database import CLASSICAL, SHIPPED, Store


def model_in(folder: Path) -> Model | None:
    """The model that a data folder uses, without creating the folder."""
    if not has_store(folder):
        return load_model()
    with Store(folder, simulated=None) as store:
        return store.model


def choose_model(store: Store, choice: str) -> None:
    """Use the shipped model, none, or a folder's, which must prove that it runs."""
    if choice not in (SHIPPED, CLASSICAL):
        from pipeline.network.inference import try_out

        if not Path(choice).is_dir():
            raise ModelError(f"{choice} is not '{SHIPPED}', '{CLASSICAL}' or a model's folder")
        choice = str(Path(choice).resolve())
        try_out(load_model(Path(choice)))
    with store.transaction():
        store.set_setting("model", choice)
