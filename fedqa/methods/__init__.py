"""The methods, by name: the built-in ones and those in the files of `plugins`."""

from fedqa.config import Settings
from fedqa.errors import InputError
from fedqa.fingerprints import LEARNING_CODE, fingerprint, hash_sources
from fedqa.methods.fedadapter import FedAdapter
from fedqa.methods.fedavg import FedAvg
from fedqa.methods.fedmatch import FedMatch
from fedqa.methods.hyper import Central, Hyper, Local, ZeroShot
from fedqa.methods.lora import FedLora, FedSaLora, FfaLora
from fedqa.methods.method import PARTS, Batch, ClientRound, Method, ServerRound, Update, is_among
from fedqa.plugins import defined_in, find_named, sources_of
from fedqa.selection.policies import answering_policy, training_policy

__all__ = ["Batch", "ClientRound", "FedAdapter", "FedLora", "Hyper", "Method", "ServerRound", "Update"]

METHODS: dict[str, type[Method]] = {
    method.name: method
    for method in (Hyper, ZeroShot, Local, Central, FedAvg, FedMatch, FedAdapter, FedLora, FfaLora, FedSaLora)
}


def find_method(settings: Settings) -> Method:
    return find_named("method", settings.method, settings.plugins, Method, METHODS)(settings)


def method_code(settings: Settings) -> str:
    """A hash of the code that decides the weights and the answers. A run resumes only under the same."""
    chosen = (find_method(settings), answering_policy(settings), training_policy(settings))
    sources = [source for one in chosen for source in sources_of(type(one))]
    return hash_sources([fingerprint(LEARNING_CODE).encode(), *sources])


def check_method(method: Method) -> None:
    """Refuses a declaration, or settings, that make no sense together."""
    settings, who = method.settings, f"method={method.name}"
    if isinstance(method.trains, str) or isinstance(method.shares, str):
        raise InputError(f"{who}: trains and shares must be tuples, such as ('hyper',)")
    if unknown := sorted(method.parts - set(PARTS)):
        raise InputError(f"{who} trains '{unknown[0]}', but the parts are {', '.join(PARTS)}")
    if idle := [name for name in method.shares if not is_among(name, method.trains)]:
        raise InputError(f"{who} shares '{idle[0]}', which it does not train")
    if {"hyper", "patch"} <= method.parts:
        raise InputError(f"{who} trains both generated and plain patches, which take the same places")
    declared = {
        key for known in defined_in(settings.plugins, Method, METHODS).values() for key in known.defaults
    }
    if unused := [key for key in settings.options if f"options.{key}" not in declared]:
        raise InputError(f"unknown setting 'options.{unused[0]}': no plugin has it among its defaults")
    if method.parts & {"lora_A", "lora_B"} and settings.patch.kind != "lora":
        raise InputError(f"{who} trains LoRA, so patch.kind must be lora")
    if method.parts & {"backbone", "norm"} and settings.precision == "int8":
        raise InputError(f"{who} trains the backbone, which int8 cannot; set precision to auto, fp32 or bf16")
