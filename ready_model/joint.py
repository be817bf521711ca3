"""Trains both components, and with them what only our corpus labels: topics and mentions."""

import json
import random
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import safetensors.torch
import spacy
import torch
import typer
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam, fix_random_seed
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from spacy_absa.data.record import Record, Row
from spacy_absa.models.batches import pad, token_rows
from spacy_absa.models.piece_encoder import encoder_shims
from spacy_absa.models.shim import module_shims, shim_of
from spacy_absa.nn.one_pass import ANY_ASPECT
from spacy_absa.nn.topics import Subjects, Topics
from spacy_absa.pipeline.detector import TASDDetector
from spacy_absa.ready.phrases import PhraseEncoder
from spacy_absa.text.passages import Passage, split_passages, touching
from spacy_absa.training.corpus import make_examples

from .untuned import phrases_for

TOPIC_HEAD = "topic-head.safetensors"

_TEXTS_A_STEP = 40
_STEPS_A_POOL = 50
_WARM_UP = 100
_STEPS_A_CHECKPOINT = 200
_TOPIC_WEIGHT = 0.25
_TEMPERATURE = 0.07


class _Extras:
    """The losses on topics and mentions, from the encoding that the detector has just made."""

    def __init__(self, detector: TASDDetector, records: list[Record], embed: PhraseEncoder) -> None:
        self.aspects, self.polarities = detector.aspects, detector.polarities
        self.heads = shim_of(detector.model.get_ref("heads")).module
        self.publisher: Any = detector.model.get_ref("tok2vec").shims[0]
        topics = [pair for it in records for pair in it.get("meta", {}).get("topics", ())]
        # The broad names, and the narrow ones.
        levels = [sorted(set(names)) for names in zip(*topics, strict=True)]
        self.numbers = [{name: at for at, name in enumerate(names)} for names in levels]
        self.names = [torch.from_numpy(embed(names)) for names in levels]
        self.topics = Topics(
            input_width=encoder_shims(detector.model)[0].cfg["width"],
            width=self.names[0].shape[1],
            aspects=[*self.aspects],
            polarities=[*self.polarities],
        )
        self.adam = torch.optim.AdamW(self.topics.parameters(), fused=True)

    def update(self, docs: list[Doc], records: list[Record], rate: float) -> float:
        update = self.publisher.update
        vectors = [torch.from_numpy(it).requires_grad_() for it in update.vectors]
        joined = torch.cat(vectors)
        loss = _TOPIC_WEIGHT * self._topic_loss(joined, docs, records)
        loss = (loss + self._mention_loss(joined, docs, records)) / len(docs)
        if loss.requires_grad:
            loss.backward()
            update.add([cast(Tensor, it.grad).numpy() for it in vectors])
            self.adam.param_groups[0]["lr"] = rate
            self.adam.step()
            self.adam.zero_grad()
        return loss.item()

    def _topic_loss(self, vectors: Tensor, docs: list[Doc], records: list[Record]) -> Tensor:
        passages, columns = [], []
        for doc, record in zip(docs, records, strict=True):
            topics = record.get("meta", {}).get("topics", ())
            for label, names in zip(record["opinions"], topics, strict=False):
                for passage, span in placed(doc, label["target"]):
                    aspect = self.aspects.index(label["aspect"]) + 1
                    polarity = self.polarities.index(label["polarity"]) + 1
                    numbers = (known[it] for known, it in zip(self.numbers, names, strict=True))
                    passages.append(passage)
                    columns.append((*span, aspect, polarity, *numbers))
        if not passages:
            return torch.zeros(())
        *fields, broad, narrow = torch.tensor(columns).unbind(1)
        ours = self.topics(
            vectors, Subjects(torch.tensor(pad(token_rows(docs, passages))), *fields)
        )
        both = functional.normalize(self.names[0][broad] + self.names[1][narrow], dim=1)
        loss = 4 * (1 - (ours * both).sum(1))
        for names, right in zip(self.names, (broad, narrow), strict=True):
            logits = ours @ names.T / _TEMPERATURE
            loss = loss + functional.cross_entropy(logits, right, reduction="none") / 2
        return cast(Tensor, loss.sum())

    def _mention_loss(self, vectors: Tensor, docs: list[Doc], records: list[Record]) -> Tensor:
        """A span that is no target may yet be judged, as a brand is through its product."""
        passages: list[Passage] = []
        spans, truth = [], []
        for doc, record in zip(docs, records, strict=True):
            for mention in record.get("meta", {}).get("mentions", ()):
                for passage, span in placed(doc, mention):
                    spans.append((len(passages), *span))
                    passages.append(passage)
                    truth.append([float(it == mention["polarity"]) for it in self.polarities])
        if not passages:
            return torch.zeros(())
        rows = torch.tensor(pad(token_rows(docs, passages)))
        words, mask = functional.embedding(rows.clamp(min=0), vectors), rows >= 0
        held, _ = self.heads.sentence_labels(words, mask)
        cells = self.heads.span_labels(words, mask, torch.tensor(spans), held.detach())
        return functional.binary_cross_entropy_with_logits(
            cells[:, ANY_ASPECT], torch.tensor(truth), reduction="sum"
        )


def placed(doc: Doc, span: Any) -> Iterator[tuple[Passage, tuple[int, int]]]:
    """The span's passage and words, if they can be told. No span has no words."""
    passages = split_passages(doc)
    if span is None and len(passages) == 1:
        yield passages[0], (0, 0)
    elif isinstance(span, dict):
        for index in touching(passages, span["start"], span["end"])[:1]:
            if words := passages[index].positions(span["start"], span["end"]):
                yield passages[index], words


def _batches(records: list[Record], epochs: int, seed: int) -> Iterator[list[Record]]:
    draw, size = random.Random(seed), _TEXTS_A_STEP * _STEPS_A_POOL
    for _ in range(epochs):
        shuffled = draw.sample(records, len(records))
        for first in range(0, len(shuffled), size):
            pool = sorted(shuffled[first : first + size], key=lambda record: len(record["text"]))
            steps = [pool[at : at + _TEXTS_A_STEP] for at in range(0, len(pool), _TEXTS_A_STEP)]
            yield from draw.sample(steps, len(steps))


def _examples(nlp: Language, records: list[Record]) -> list[Example]:
    return make_examples(nlp, Path(), [Row("", record) for record in records])


def _save(nlp: Language, extras: _Extras, step: int, output: Path) -> None:
    scratch = output.with_name(output.name + ".new")
    nlp.to_disk(scratch)
    safetensors.torch.save_file(extras.topics.state_dict(), scratch / TOPIC_HEAD)
    (scratch / "step").write_text(str(step))
    shutil.rmtree(output, ignore_errors=True)
    scratch.rename(output)


def main(
    base: Path,
    data: Path,
    output: Path,
    epochs: int = 1,
    peak: float = 0.0008,
    last: float = 0.0,
    seed: int = 0,
    top_layers: int = 0,
) -> None:
    """Train BASE on DATA, at a rate that falls from PEAK to LAST. It carries on from OUTPUT.

    Given TOP_LAYERS, the rest of the encoder stays as it is.
    """
    fix_random_seed(seed)
    records = [*map(json.loads, data.read_text("utf-8").splitlines())]
    done = int((output / "step").read_text()) if output.exists() else 0
    start = output if done else base
    nlp = spacy.load(start, config={"components.tasd_detector.model.tok2vec.word_dropout": 0.05})
    detector = cast(TASDDetector, nlp.get_pipe("tasd_detector"))
    extras = _Extras(detector, records, phrases_for(nlp))
    if (start / TOPIC_HEAD).exists():
        extras.topics.load_state_dict(safetensors.torch.load_file(start / TOPIC_HEAD))
    for shim in module_shims(detector.model):
        shim.rate_share = 1.0
    encoder = encoder_shims(detector.model)[0].module
    for name, weight in encoder.named_parameters():
        weight.requires_grad &= not top_layers or encoder.depth(name) < top_layers
    # Dropout takes a fifth of the time, and with this much data nothing needs it.
    for layer in encoder.modules():
        if isinstance(layer, torch.nn.Dropout):
            layer.p = 0.0
    optimizer = Adam(L2=0.01, grad_clip=1.0, use_averages=False)
    batches = list(_batches(records, epochs, seed))
    losses: dict[str, float] = {"extras": 0.0}
    for step, batch in enumerate(bar := tqdm(batches[done:], mininterval=30), done + 1):
        rate = (peak + (last - peak) * step / len(batches)) * min((step - done) / _WARM_UP, 1)
        optimizer.learn_rate = rate
        examples = _examples(nlp, batch)
        detector.update(examples, losses=losses)
        if extras.publisher.update:
            losses["extras"] += extras.update([it.predicted for it in examples], batch, rate)
        nlp.get_pipe("towe_tagger").update(examples, sgd=optimizer, losses=losses)  # type: ignore[attr-defined]
        detector.finish_update(optimizer)
        if step % _WARM_UP == 0:
            bar.set_postfix({name: total / _WARM_UP for name, total in losses.items()})
            losses = {"extras": 0.0}
        if step % _STEPS_A_CHECKPOINT == 0 or step == len(batches):
            _save(nlp, extras, step, output)


if __name__ == "__main__":
    typer.run(main)
