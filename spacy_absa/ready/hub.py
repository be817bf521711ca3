"""The files of a model on huggingface.co, fetched once and checked each time."""

import hashlib
import sys
from pathlib import Path
from typing import NamedTuple

from ..errors import UsageError


class Pin(NamedTuple):
    """`sha256` has the hash of each file, and `bytes` is their size together."""

    repository: str
    revision: str
    sha256: dict[str, str]
    bytes: int


def fetch(pin: Pin) -> dict[str, Path]:
    """The paths in Hugging Face's cache. No request is made for files that are there."""
    from huggingface_hub.constants import HF_HUB_CACHE

    name = "--".join(["models", *pin.repository.split("/")])
    folder = Path(HF_HUB_CACHE, name, "snapshots", pin.revision)
    paths = {file: folder / file for file in pin.sha256}
    if missing := [file for file, path in paths.items() if not path.is_file()]:
        _download(pin, missing, folder)
    for file, path in paths.items():
        if sha256_of(path) != pin.sha256[file]:
            raise UsageError(
                f"{path.resolve()} is damaged: its SHA-256 should be {pin.sha256[file]}. "
                "Delete it, and it is downloaded again."
            )
    return paths


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _download(pin: Pin, files: list[str], folder: Path) -> None:
    from huggingface_hub import hf_hub_download, hf_hub_url

    size = f"{pin.bytes / 1e6:,.0f} MB"
    print(f"Downloading {pin.repository} from huggingface.co, once: {size}.", file=sys.stderr)
    try:
        for file in files:
            hf_hub_download(pin.repository, file, revision=pin.revision)
    # Its errors include those of whichever HTTP client it uses.
    except Exception as error:
        addresses = [hf_hub_url(pin.repository, file, revision=pin.revision) for file in files]
        raise UsageError(
            f"Cannot download {pin.repository} ({type(error).__name__}). On a machine with a "
            f"network, fetch {' and '.join(addresses)} . Then put "
            f"{'them' if len(files) > 1 else 'it'} in the folder {folder}"
        ) from error
