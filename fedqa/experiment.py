"""Settings from an experiment file and from KEY=VALUE changes, with errors that name the key."""

import difflib
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from fedqa.config import MAY_CHANGE, ClientFiles, Settings
from fedqa.errors import InputError
from fedqa.methods import check_method, find_method, method_code
from fedqa.plugins import reread_plugins
from fedqa.seeds import derive_seed
from fedqa.selection.policies import answering_policy, check_policies, training_policy
from fedqa.systems import SCRATCH, SYSTEMS
from fedqa.systems.combinations import check_combination

Model = TypeVar("Model", bound=BaseModel)


def load_settings(
    experiment: str | Path | None = None,
    data: Sequence[str | Path] = (),
    changes: Mapping[str, Any] | None = None,
) -> Settings:
    """The file's settings, with `data` in place of its data and `changes` (dotted keys) on top.

    Paths come out absolute: a file's are relative to the file, the others to the working folder.
    """
    reread_plugins()
    tree = _read_experiment(Path(experiment)) if experiment else {}
    if data:
        _assign(tree, "data.paths", [str(path) for path in data])
        _assign(tree, "data.clients", {})
    for key, value in (changes or {}).items():
        _assign(tree, key, value)
    settings = _with_defaults(_anchor_paths(_validate(tree, ""), Path.cwd()))
    check_combination(find_method(settings))
    check_method(find_method(settings))
    check_policies(settings)
    return settings


def as_paths(data: str | Path | Sequence[str | Path]) -> Sequence[str | Path]:
    return [data] if isinstance(data, str | Path) else data


def default_folder(settings: Settings) -> Path:
    """Named after the settings, so that the same command resumes and another one starts afresh."""
    fixed = settings.model_dump_json(exclude=MAY_CHANGE)
    return Path("runs") / f"{settings.method}-{derive_seed(fixed, method_code(settings)) % 16**6:06x}"


def parse_changes(assignments: Sequence[str], prefix: str = "") -> dict[str, str]:
    """KEY=VALUE strings as a mapping. Values stay text: each setting converts its own."""
    changes = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError(f"expected KEY=VALUE, not '{assignment}'")
        changes[prefix + key.strip()] = value.strip().strip("\"'")
    return changes


def setting_keys(section: type[BaseModel] = Settings, prefix: str = "") -> Iterator[str]:
    for name, field in section.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from setting_keys(type(field.default), f"{prefix}{name}.")
        else:
            yield prefix + name


def flatten(tree: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {prefix + key: value}
    return flat


def _with_defaults(settings: Settings) -> Settings:
    """Those of the policy and the task, under the method's, under those of a backbone of FedQA's own."""
    tree, of_task = settings.model_dump(exclude_unset=True), SYSTEMS[settings.task].defaults
    given = flatten(tree)
    scratch = SCRATCH.get(given.get("backbone", of_task.get("backbone", "")))
    usual = (scratch.defaults if scratch else of_task).get("method", settings.method)
    method = given.get("method") or usual
    of_method = find_method(settings.model_copy(update={"method": method})).defaults
    of_method = {**of_method, **SYSTEMS[settings.task].tuned.get(method, {})}
    of_policy = {"selection.mark": training_policy(settings).spreads or answering_policy(settings).spreads}
    for key, value in {**of_policy, **of_task, **of_method, **(scratch.defaults if scratch else {})}.items():
        if key not in given:
            _assign(tree, key, value)
    return _set_as_in(_validate(tree, f"among the defaults of method={method}: "), settings)


def _set_as_in(filled: Model, given: Model) -> Model:
    """Such defaults count as unset, so that they do not follow the user's choices to another method."""
    values = {
        name: _set_as_in(value, getattr(given, name)) if isinstance(value, BaseModel) else value
        for name, value in filled
    }
    return filled.model_construct(given.model_fields_set, **values)


def _read_experiment(path: Path) -> dict[str, Any]:
    try:
        tree = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise InputError(f"{path}: not an experiment file in TOML: {error}") from error
    tree.pop("record", None)  # so that a run's config.toml serves as an experiment file
    return _anchor_paths(_validate(tree, f"{path}: "), path.parent).model_dump(exclude_unset=True)


def _assign(tree: dict[str, Any], key: str, value: Any) -> None:
    if isinstance(value, Mapping) and value:
        for inner_key, inner_value in value.items():
            _assign(tree, f"{key}.{inner_key}", inner_value)
        return
    named = re.fullmatch(r"(data)\.(clients)\.(.+)\.([^.]+)", key)  # a client's name may hold dots
    *sections, name = named.groups() if named else key.split(".")
    for section in sections:
        if not isinstance(tree.get(section), dict):
            tree[section] = {}
        tree = tree[section]
    tree[name] = str(value) if isinstance(value, Path) else value


def _validate(tree: dict[str, Any], source: str) -> Settings:
    try:
        return Settings.model_validate(tree)
    except ValidationError as errors:
        error = errors.errors()[0]
        key, given = ".".join(map(str, error["loc"])), error["input"]
        if error["type"] == "extra_forbidden":
            key = next(iter(flatten({key: given})), key)
            raise InputError(f"{source}unknown setting '{key}'; did you mean '{_nearest(key)}'?") from None
        cause = error["msg"].removeprefix("Value error, ")
        if key and not isinstance(given, dict):
            key = f"{key}={given!r}"
        raise InputError(f"{source}bad setting{' ' if key else 's'}{key}: {cause}") from None


def _nearest(key: str) -> str:
    section, _, name = key.rpartition(".")
    known = list(setting_keys())
    if section.startswith("data.clients."):
        known = [f"{section}.{field}" for field in ClientFiles.model_fields]
    in_another_section = [candidate for candidate in known if candidate.rpartition(".")[2] == name]
    return difflib.get_close_matches(key, in_another_section or known, n=1, cutoff=0)[0]


def _anchor_paths(settings: Settings, base: Path) -> Settings:
    def anchor(path: str) -> str:
        return str((base / Path(path).expanduser()).resolve())

    tree = settings.model_dump(exclude_unset=True)
    _assign(tree, "data.paths", [anchor(path) for path in settings.data.paths])
    for files in tree["data"].get("clients", {}).values():
        files.update({split: anchor(path) for split, path in files.items() if path})
    if settings.plugins:
        tree["plugins"] = [anchor(path) for path in settings.plugins]
    if settings.cache.folder:
        tree["cache"]["folder"] = anchor(settings.cache.folder)
    for key, name in (("backbone", settings.backbone), ("words", settings.words)):
        if name not in SCRATCH and Path(anchor(name)).is_dir():
            tree[key] = anchor(name)
    return Settings.model_validate(tree)
