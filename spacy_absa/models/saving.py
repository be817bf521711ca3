"""A component as plain files: a folder for each torch module, and a config with checksums."""

import json
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import srsly
from thinc.api import Model

from . import sharing
from .shim import CONFIG, Files, ModuleShim, module_shims

FORMAT = "0.2"
# thinc's own serialisation, for a tok2vec from spaCy or spacy-transformers.
OTHER_LAYERS = "layers.msgpack"


class Saved(NamedTuple):
    """`learned` is the component's `cfg`."""

    learned: dict[str, Any]
    files: Files

    def folder(self, name: str) -> Files:
        paths = (path for path in self.files if path.startswith(f"{name}/"))
        return {path.removeprefix(f"{name}/"): self.files[path] for path in paths}

    def with_config(self) -> Files:
        checksums = {path: zlib.crc32(content) for path, content in self.files.items()}
        config = {"format": FORMAT, "learned": self.learned, "crc32": checksums}
        return self.files | {CONFIG: json.dumps(config, indent=1).encode()}

    def to_disk(self, folder: Path) -> None:
        for path, content in self.with_config().items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)


def read_saved(read: Callable[[str], bytes]) -> Saved:
    """`read` gives a file's content. Files that the config does not list are left alone."""
    config = json.loads(read(CONFIG))
    if config["format"] != FORMAT:
        raise ValueError(f"its format {config['format']} needs a later release of spacy-absa")
    files = {path: read(path) for path in config["crc32"]}
    for path, content in files.items():
        if zlib.crc32(content) != config["crc32"][path]:
            raise ValueError(f"{path} does not match its checksum")
    return Saved(config["learned"], files)


def numbered(folders: Iterable[str]) -> Iterator[str]:
    """encoder, heads, encoder-2 and so on."""
    seen: Counter[str] = Counter()
    for folder in folders:
        seen[folder] += 1
        yield folder if seen[folder] == 1 else f"{folder}-{seen[folder]}"


def other_layers(message: dict[str, Any]) -> Files:
    """What is left of `Model.to_dict()`, once our own shims are blanked in it."""
    has_weights = any(message["params"]) or any(map(any, message["shims"]))
    return {OTHER_LAYERS: srsly.msgpack_dumps(message)} if has_weights else {}


def model_files(model: Model[Any, Any]) -> Files:
    sharing.note_saved(model)
    files = {
        f"{folder}/{name}": content
        for folder, shim in _folders(model)
        for name, content in shim.files().items()
    }
    if not sharing.has_other_weights(model):
        return files
    message = model.to_dict()
    for node, stored in zip(model.walk(), message["shims"], strict=True):
        stored[:] = [
            b"" if isinstance(shim, ModuleShim) else it
            for shim, it in zip(node.shims, stored, strict=True)
        ]
    return files | other_layers(message)


def _folders(model: Model[Any, Any]) -> Iterator[tuple[str, ModuleShim]]:
    shims = module_shims(model)
    return zip(numbered(shim.folder for shim in shims), shims, strict=True)


def restore_model(model: Model[Any, Any], saved: Saved) -> None:
    if OTHER_LAYERS in saved.files:
        model.from_bytes(saved.files[OTHER_LAYERS])
    for folder, shim in _folders(model) if saved.learned else ():
        shim.restore(saved.folder(folder))
