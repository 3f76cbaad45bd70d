"""Which task, backbone and method go together."""

from fedqa.errors import InputError
from fedqa.methods import METHODS, Method
from fedqa.systems import SCRATCH, SYSTEMS


def check_combination(method: Method) -> None:
    settings = method.settings
    if settings.task != "reading":
        for key in ("precision", "threshold"):
            if getattr(settings.selection, key) is not None:
                instead = "; ranking has rank.threshold" * (settings.task == "rank")
                raise InputError(f"selection.{key} is only for task=reading{instead}")
    if not (scratch := SCRATCH.get(settings.backbone)):
        return
    if scratch.task != settings.task:
        cause = f"backbone={scratch.name} cannot do task={settings.task}"
    elif not _suits_scratch(method):
        cause = f"backbone={scratch.name} is not pretrained, so method={method.name} cannot train it"
    else:
        return
    able = [name for name, known in METHODS.items() if _suits_scratch(known(settings))]
    choices = [f"task={', '.join(SYSTEMS)} with a Hugging Face encoder and any method that trains"]
    choices += (f"task={one.task} backbone={one.name} method={', '.join(able)}" for one in SCRATCH.values())
    raise InputError(f"{cause}. These go together: {'; '.join(choices)}")


def _suits_scratch(method: Method) -> bool:
    return method.parts == {"backbone", "norm", "head"}
