"""Loading a backbone that is on this machine without a word to the model hub."""

from huggingface_hub import constants

from fedqa.config import Settings
from fedqa.errors import InputError
from fedqa.model.backbone import Backbone


def load_backbone(settings: Settings) -> Backbone:
    """Despite `local_files_only`, transformers asks the hub for an adapter, and its client for telemetry."""
    was_offline, constants.HF_HUB_OFFLINE = constants.HF_HUB_OFFLINE, True
    try:
        return Backbone(settings)
    except InputError as error:
        if not isinstance(error.__cause__, OSError):  # the files are here, and something else is wrong
            raise
    finally:
        constants.HF_HUB_OFFLINE = was_offline
    return Backbone(settings)
