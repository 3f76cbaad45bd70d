"""Which task, backbone and method go together."""

from fedqa.errors import InputError
from fedqa.methods import METHODS, Method
from fedqa.systems import SCRATCH, SYSTEMS


def check_combination(method: Method) -> None:
    settings = method.settings
    if not (scratch := SCRATCH.get(settings.backbone)):
        return
    if scratch.task != settings.task:
        cause = f"backbone={scratch.name} cannot do task={settings.task}"
    elif not _suits_scratch(method):
        cause = f"backbone={scratch.name} is not pretrained, so method={method.name} cannot train it"
    else:
        return
    able = [name for name, known in METHODS.items() if _suits_scratch(known(settings))]
    choices = [f"task={', '.join(SYSTEMS)} with a Hugging Face encoder and any method"]
    choices += (f"task={one.task} backbone={one.name} method={', '.join(able)}" for one in SCRATCH.values())
    raise InputError(f"{cause}. These go together: {'; '.join(choices)}")


def _suits_scratch(method: Method) -> bool:
    return method.parts == {"backbone", "norm", "head"}
