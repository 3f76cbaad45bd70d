"""Downloading the public data sets from their makers into the user's cache."""

import http.client
import io
import json
import urllib.request
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from platformdirs import user_cache_path
from tqdm import tqdm

from fedqa.data.limits import check_unpacked_size
from fedqa.errors import RunError
from fedqa.files import write_atomically

_COQA = "https://downloads.cs.stanford.edu/nlp/data/coqa"
_QUAC = "https://s3.amazonaws.com/my89public/quac"
_SQUAD = "https://rajpurkar.github.io/SQuAD-explorer/dataset"
_LCQUAD = "https://raw.githubusercontent.com/AskNowQA/LC-QuAD/data"
_DOQA_PARTS = ("cooking-train", "cooking-dev", "cooking-test", "movies-test", "travel-test")

DATA_SETS: dict[str, dict[str, tuple[str, ...]]] = {
    "coqa": {f"{_COQA}/coqa-train-v1.0.json": (), f"{_COQA}/coqa-dev-v1.0.json": ()},
    "quac": {f"{_QUAC}/train_v0.2.json": (), f"{_QUAC}/val_v0.2.json": ()},
    "doqa": {
        "https://ixa2.si.ehu.es/convai/doqa-v2.1.zip": tuple(
            f"doqa-v2.1/doqa_dataset/doqa-{part}-v2.1.json" for part in _DOQA_PARTS
        )
    },
    "squad2": {f"{_SQUAD}/train-v2.0.json": (), f"{_SQUAD}/dev-v2.0.json": ()},
    "lcquad": {f"{_LCQUAD}/train-data.json": (), f"{_LCQUAD}/test-data.json": ()},
}
"""Each data set's addresses, with the members to take if the file is a zip archive."""

_TIMEOUT_SECONDS = 60


def data_set_folder(name: str) -> Path:
    return user_cache_path("fedqa") / "data" / name


def fetch(name: str, mirror: str | None = None) -> list[Path]:
    """The data set's files; those that are missing are downloaded, from `mirror` if one is given."""
    paths = []
    for address, members in DATA_SETS[name].items():
        url = f"{mirror.rstrip('/')}/{PurePosixPath(address).name}" if mirror else address
        targets = [data_set_folder(name) / PurePosixPath(source).name for source in members or [address]]
        if not all(target.exists() for target in targets):
            for target, content in zip(targets, _contents(url, members), strict=True):
                write_atomically(target, content)
        paths += targets
    return paths


def _contents(url: str, members: tuple[str, ...]) -> list[bytes]:
    download = _download(url)
    try:
        contents = [_member(download, member) for member in members] or [download]
        for content in contents:
            parsed = json.loads(content)  # a proxy's login page also comes with status 200
            parsed[0 if isinstance(parsed, list) else "data"]
    except (ValueError, LookupError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise RunError(f"{url}: what came is not the data set, and was not kept") from error
    return contents


def _member(download: bytes, member: str) -> bytes:
    archive = zipfile.ZipFile(io.BytesIO(download))
    check_unpacked_size(archive.getinfo(member).file_size)
    return archive.read(member)


def _download(url: str) -> bytes:
    content = bytearray()
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            size = int(response.headers.get("Content-Length", 0))
            with tqdm(
                desc=PurePosixPath(url).name, total=size or None, unit="B", unit_scale=True
            ) as progress:
                while chunk := response.read(1 << 18):
                    content += chunk
                    check_unpacked_size(len(content))
                    progress.update(len(chunk))
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise RunError(f"{url}: cannot be downloaded: {error}") from error
    if len(content) < size:
        raise RunError(f"{url}: the download broke off after {len(content):,} of {size:,} bytes; try again")
    return bytes(content)
