"""One run of spaCy's training loop, from labelled files to `model-best`."""

import hashlib
import math
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from catalogue import RegistryError
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.util import is_package, registry
from thinc.api import Config, ConfigValidationError

from ..data.record import Row
from ..errors import UsageError
from ..formats import read_labelled
from ..formats.aspects import read_aspects
from ..formats.files import scratch_folder
from ..pipeline.loading import use_gpu
from ..text.scripts import BY_SCRIPT
from ..text.tokenizer import blank_pipeline
from .audit import findings, labels_only_in_dev
from .checkpoint import Checkpoint
from .corpus import labelled_only, make_examples
from .loop import run_steps
from .presets import count_steps, load_base, load_preset
from .split import split_by_review

_EVALUATIONS = 5
# With fewer dev texts, the best evaluation is mostly the luckiest: the last is a safer choice.
_FEWEST_TO_CHOOSE_ON = 50
# Over the root of the number of dev texts, this is about a score's relative standard error.
_DEV_NOISE = 0.5


@dataclass
class Job:
    """`overrides` are dotted config settings, as `spacy train` takes them."""

    train: Path
    output: Path
    dev: Path | None = None
    preset: str = "fast"
    encoder: str | None = None
    epochs: int = 0
    gpu_id: int = -1
    overrides: dict[str, Any] = field(default_factory=dict)
    base: str | None = None
    resume: bool = False
    aspects: str | None = None


def train(job: Job, say: Callable[[str], None]) -> Path:
    """An earlier `model-best` is replaced only by a whole new one."""
    best = job.output / "model-best"
    for path in filter(None, (job.train, job.dev)):
        if not path.is_file():
            raise UsageError(f"{path} is not a file.")
        if best.resolve() in path.resolve().parents:
            raise UsageError(f"{path} lies in {best}, which training replaces. Move it first.")
    use_gpu(job.gpu_id)
    try:
        config = _load_config(job)
        train_rows, dev_rows = _check_data(job, config, say)
        _size_run(job, config, train_rows)
        checkpoint = _open_checkpoint(job, config, say)
        say(f"Training for {config['training']['max_steps']:,} steps.")
        nlp = init_nlp(config, use_gpu=job.gpu_id)
    except (ConfigValidationError, RegistryError) as error:
        raise UsageError(f"The config is not valid: {str(error).strip()}") from error
    try:
        run_steps(nlp, checkpoint)
    except KeyboardInterrupt:
        if checkpoint.scores:
            kept = best.with_name("model-interrupted") if best.exists() else best
            _publish(checkpoint.model(checkpoint.best), kept)
            say(f"The best model so far is in {kept}. Add --resume to carry on.")
        raise
    if len(dev_rows) < _FEWEST_TO_CHOOSE_ON:
        say(f"{len(dev_rows)} dev texts are too few to choose a step: the last one is kept.")
    _publish(checkpoint.model(choose_step(checkpoint, config, len(dev_rows))), best)
    checkpoint.remove()
    return best


def _open_checkpoint(job: Job, config: Config, say: Callable[[str], None]) -> Checkpoint:
    run = hashlib.sha256(config.to_str().encode())
    for path in filter(None, (job.train, job.dev)):
        run.update(path.read_bytes())
    if job.aspects is not None:
        run.update(repr(read_aspects(job.aspects)).encode())
    checkpoint = Checkpoint(job.output / "checkpoint", run.hexdigest())
    if checkpoint.exists and job.resume:
        checkpoint.open()
        say(f"Carrying on from step {checkpoint.last:,}.")
    elif checkpoint.exists:
        say(f"Starting anew. With --resume, the run in {checkpoint.folder} would have gone on.")
        for old in checkpoint.folder.glob("step-*"):
            shutil.rmtree(old)
        checkpoint.remove()
    elif job.resume:
        say(f"There is no checkpoint in {job.output}, so training starts from the beginning.")
    return checkpoint


def choose_step(checkpoint: Checkpoint, config: Config, dev_count: int) -> int:
    """A run whose rate falls to zero ends at its best, unless dev shows more than a lucky step."""
    schedule = config["training"]["optimizer"].get("learn_rate")
    decays = isinstance(schedule, dict) and "WarmUpAndDecay" in schedule.get("@schedules", "")
    best, last = checkpoint.scores[checkpoint.best], checkpoint.scores[checkpoint.last]
    is_as_good = decays and last >= best * (1 - _DEV_NOISE / math.sqrt(dev_count))
    return checkpoint.last if is_as_good or dev_count < _FEWEST_TO_CHOOSE_ON else checkpoint.best


def _publish(trained: Path, destination: Path) -> None:
    with scratch_folder(destination.parent) as folder:
        copy = shutil.copytree(trained, folder / "copy")
        if destination.exists():
            destination.rename(folder / "replaced")
        copy.rename(destination)


def _load_config(job: Job) -> Config:
    paths = {"paths.train": str(job.train), "paths.dev": job.dev and str(job.dev)}
    if job.base:
        config = load_base(job.base, paths | job.overrides)
        config["initialize"]["after_init"]["aspects"] = job.aspects
        return config
    config = load_preset(job.preset, paths | job.overrides)
    if job.encoder:
        config["paths"]["encoder" if "encoder" in config["paths"] else "vectors"] = job.encoder
    vectors = config.interpolate()["initialize"].get("vectors")
    if vectors and not (is_package(vectors) or Path(vectors).is_dir()):
        raise UsageError(
            f"Cannot find the word vectors {vectors!r}. Install that spaCy pipeline, or name "
            "another package or folder with --encoder."
        )
    return config


def _check_data(
    job: Job, config: Config, say: Callable[[str], None]
) -> tuple[list[Row], list[Row]]:
    """The train and the dev rows, after saying what `check` would."""
    reader = config.interpolate()["corpora"]["train"]
    span_labels = {key: reader.get(key) for key in ("target_label", "opinion_label")}
    files = [
        (path, read_labelled(path, reader.get("format"), **span_labels))
        for path in filter(None, (job.train, job.dev))
    ]
    parts = [labelled_only(path, rows) for path, rows in files]
    for line in findings(files, _blank_like(config)):
        say(line)
    if job.dev:
        return parts[0], parts[1]
    train_rows, dev_rows = split_by_review(parts[0])
    say(
        f"No --dev given: split by review into {len(train_rows):,} train "
        f"and {len(dev_rows):,} dev texts."
    )
    for line in labels_only_in_dev(train_rows, dev_rows):
        say(line)
    return train_rows, dev_rows


def _blank_like(config: Config) -> Language:
    return blank_pipeline(config["nlp"]["lang"], config["nlp"].get("tokenizer") == BY_SCRIPT)


def _size_run(job: Job, config: Config, rows: list[Row]) -> None:
    batcher = registry.resolve({"it": config.interpolate()["training"]["batcher"]})["it"]
    examples = make_examples(_blank_like(config), job.train, rows)
    steps = job.overrides.get("training.max_steps") or count_steps(
        job.preset, sum(1 for _ in batcher(examples)), job.epochs, from_base=bool(job.base)
    )
    interval = job.overrides.get("training.eval_frequency") or math.ceil(steps / _EVALUATIONS)
    interval = min(interval, steps)
    # The last step, where the learning rate reaches zero, has to be an evaluation.
    config["training"].update(
        max_steps=math.ceil(steps / interval) * interval, eval_frequency=interval
    )
