"""Choosing the device, the precision and the threads by what this machine can do."""

import psutil
import torch

from fedqa.config import Precision, Settings
from fedqa.errors import InputError


def choose_device(asked: str) -> torch.device:
    if asked == "cuda" and not torch.cuda.is_available():
        raise InputError("device=cuda, but this torch sees no GPU; set device=cpu")
    return torch.device("cuda" if asked != "cpu" and torch.cuda.is_available() else "cpu")


def choose_precision(settings: Settings, device: torch.device) -> Precision:
    if settings.precision != "auto":
        return settings.precision
    return "bf16" if not settings.exact and is_fast("bf16", device) else "fp32"


def is_fast(precision: Precision, device: torch.device) -> bool:
    if precision == "fp32":
        return True
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def usable_cores() -> int:
    process = psutil.Process()
    allowed = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count()
    return min(allowed or 1, psutil.cpu_count(logical=False) or allowed or 1)


def worker_threads(settings: Settings) -> int:
    """Of one Ray worker. A single worker gets what the local engine gets."""
    return settings.threads or max(1, usable_cores() // settings.ray.workers)


def use_threads(settings: Settings) -> None:
    torch.set_num_threads(settings.threads or usable_cores())
