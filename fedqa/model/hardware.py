"""Choosing the device, the precision and the threads by what this machine can do."""

import psutil
import torch

from fedqa.config import Precision, Settings
from fedqa.errors import InputError


def choose_device(asked: str) -> torch.device:
    if asked == "cuda" and not torch.cuda.is_available():
        raise InputError("device=cuda, but this torch sees no GPU; set device=cpu")
    return torch.device("cuda" if asked != "cpu" and torch.cuda.is_available() else "cpu")


def choose_precision(settings: Settings, device: torch.device, frozen: bool = True) -> Precision:
    if settings.precision == "int8" and not is_fast("int8", device):
        raise InputError(
            "precision=int8, set or kept from a run's first start, needs an x86 CPU with AVX2; "
            "set device=cpu there, or start a new run"
        )
    if settings.precision != "auto":
        return settings.precision
    # Where a CPU has both, rounding to int8 costs the time that its products save.
    preferred: tuple[Precision, ...] = () if settings.exact else ("bf16", "int8") if frozen else ("bf16",)
    return next((precision for precision in preferred if is_fast(precision, device)), "fp32")


def is_fast(precision: Precision, device: torch.device) -> bool:
    if precision == "bf16" and device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return precision == "fp32" or has_onednn(precision, device)


def has_onednn(precision: Precision, device: torch.device) -> bool:
    """Whether oneDNN has the instructions for its products here."""
    flags = ("avx512_bf16", "amx_bf16") if precision == "bf16" else ("avx2",)
    is_capable = any(torch.cpu.get_capabilities().get(flag) for flag in flags)
    return device.type == "cpu" and torch.backends.mkldnn.is_available() and is_capable


def usable_cores() -> int:
    process = psutil.Process()
    allowed = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count()
    return min(allowed or 1, psutil.cpu_count(logical=False) or allowed or 1)


def worker_threads(settings: Settings) -> int:
    """Of one Ray worker. A single worker gets what the local engine gets."""
    return settings.threads or max(1, usable_cores() // settings.ray.workers)


def use_threads(settings: Settings) -> None:
    torch.set_num_threads(settings.threads or usable_cores())
