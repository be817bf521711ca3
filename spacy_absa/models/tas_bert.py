"""TAS-BERT (Wan et al., AAAI 2020): one pass of the encoder for each (aspect, polarity) pair."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate, product
from typing import Any, Literal, NamedTuple

import spacy
from spacy.util import minibatch
from thinc.api import Dropout, Model

from ..decoding.calibration import sigmoid
from ..decoding.opinions import Found
from ..decoding.tags import TAG_COUNTS, TagScores, spans_to_tags, tags_to_spans, viterbi
from ..engine.tagging import tas_bert_graph
from ..nn.tas_bert import PairGold, TASBERTHeads
from ..text.pieces import PieceSequence
from .batches import pad, passes
from .detection import DetectorInput, DetectorModel, Gold, label_words
from .piece_encoder import EncoderShim, Precision, encoder_shims, piece_encoder
from .shim import ModuleShim, shim_of, wrap

_QUESTIONS_A_PASS = 256

_Pair = tuple[int, int]


class _Question(NamedTuple):
    """Does this passage hold this pair? `targets` is None for "no"."""

    passage: int
    pair: _Pair
    targets: list[tuple[int, int]] | None = None


@spacy.registry.architectures("spacy-absa.TASBERT.v1")
def build_tas_bert(
    name: str,
    scheme: Literal["BIO", "TO"] = "BIO",
    decoder: Literal["crf", "softmax"] = "crf",
    no_pairs: int | None = 4,
    precision: Precision = "int8",
) -> DetectorModel:
    """`no_pairs` is how many "no" pairs of a sentence each update draws; None takes all."""
    refs: dict[str, Any] = {
        "encoder": piece_encoder(EncoderShim(name, precision, {})),
        "dropout": Dropout(),
        "heads": wrap(
            ModuleShim(TASBERTHeads, {"scheme": scheme, "decoder": decoder}, graph=tas_bert_graph)
        ),
    }
    # A function is not serialised, so a config that trains on can still change the number.
    attrs = {"sample": _Sampler(no_pairs)}
    return Model("tas_bert", _forward, init=_init, layers=[*refs.values()], refs=refs, attrs=attrs)


class _Sampler:
    def __init__(self, count: int | None) -> None:
        self.count = count

    def __call__(self, no: list[_Pair], yes: list[_Pair]) -> list[_Pair]:
        """Up to half are the hard ones: an aspect that is held, with another polarity."""
        if self.count is None:
            return no
        shuffled = random.sample(no, len(no))
        held = {aspect for aspect, _ in yes}
        hard = [pair for pair in shuffled if pair[0] in held][: self.count // 2]
        return [*hard, *(pair for pair in shuffled if pair not in hard)][: self.count]


def _init(model: DetectorModel, X: Any = None, Y: Any = None) -> None:
    width = model.get_ref("encoder").initialize().get_dim("nO")
    shim = shim_of(model.get_ref("heads"))
    shim.set_module({**shim.settings, "width": width})


def _forward(
    model: DetectorModel, batch: DetectorInput, is_train: bool
) -> tuple[Any, Callable[[Any], Any]]:
    encoder, heads = model.get_ref("encoder"), model.get_ref("heads")
    shim, pieces, labels = shim_of(heads), encoder_shims(encoder)[0].pieces, batch.labels
    scheme = shim.cfg["scheme"]
    sentences = [pieces.of_passage(passage) for passage in batch.passages]
    endings = {
        (a, p): pieces.of_question(f"{label_words(aspect)} {label_words(polarity)}".strip())
        for (a, aspect), (p, polarity) in product(*map(enumerate, labels[:2]))
    }

    def encode(questions: list[_Question]) -> tuple[Any, Any, Callable[[Any], Any]]:
        sequences = [_join(sentences[asked.passage], endings[asked.pair]) for asked in questions]
        vectors, backprop = encoder(sequences, is_train)
        ends = list(accumulate((len(sequence.wanted) for sequence in sequences), initial=0))
        return vectors, [*map(range, ends, ends[1:])], backprop

    if batch.gold is None:
        found = []
        everything = (_Question(i, pair) for i in range(len(sentences)) for pair in endings)
        answered = (
            ([some[index] for index in group], shim.begin(*inputs)())
            for some in minibatch(everything, _QUESTIONS_A_PASS)
            for group, *inputs in passes(*encode(some)[:2])
        )
        for questions, (yes, *scores) in answered:
            lengths = [len(sentences[asked.passage].wanted) for asked in questions]
            tags = viterbi(TagScores(*scores), lengths)
            for asked, score, row in zip(questions, sigmoid(yes).tolist(), tags, strict=True):
                if score >= batch.floor:
                    spans = tags_to_spans(row, scheme) if labels.has_targets else []
                    targets: list[tuple[int, int] | None] = [*spans] or [None]
                    aspect, polarity = asked.pair
                    found += [Found(asked.passage, at, aspect, polarity, score) for at in targets]
        return sorted(found, key=lambda it: (it.aspect, it.polarity)), lambda _: []

    questions = list(_training_questions(batch, batch.gold, [*endings], model.attrs["sample"]))
    if not questions:
        return model.ops.alloc1f(1), lambda _: []
    vectors, rows, backprop_encoder = encode(questions)
    vectors, backprop_dropout = model.get_ref("dropout")(vectors, is_train)
    gold = _answers(questions, batch.gold, max(map(len, rows)) - 1, shim)
    loss, backprop = heads((vectors, shim.tensor(pad(rows)), gold), is_train)
    return loss, lambda gradient: backprop_encoder(backprop_dropout(backprop(gradient)))


def _join(sentence: PieceSequence, ending: PieceSequence) -> PieceSequence:
    return sentence.followed_by(ending)._replace(wanted=(0, *sentence.wanted))


def _training_questions(
    batch: DetectorInput, gold: Gold, pairs: list[_Pair], sample: _Sampler
) -> Iterator[_Question]:
    yes: dict[int, dict[_Pair, list[tuple[int, int]]]] = defaultdict(dict)
    possible = defaultdict(set)
    for opinion in gold.opinions + gold.doubtful:
        for passage in opinion.passages:
            possible[passage].update(opinion.pairs(batch.labels))
    for opinion in gold.opinions:
        options = opinion.pairs(batch.labels)
        if len(options) == len(opinion.passages) == 1:
            targets = yes[opinion.passages[0]].setdefault(options[0], [])
            targets += [opinion.target] if opinion.target else []
    for passage in range(len(batch.passages)):
        yield from (_Question(passage, pair, targets) for pair, targets in yes[passage].items())
        no = [pair for pair in pairs if pair not in possible[passage]]
        yield from (_Question(passage, pair) for pair in sample(no, [*yes[passage]]))


def _answers(questions: list[_Question], gold: Gold, length: int, shim: ModuleShim) -> PairGold:
    scheme = shim.cfg["scheme"]
    tags = shim.tensor([spans_to_tags(asked.targets or [], length, scheme) for asked in questions])
    yes = shim.tensor([asked.targets is not None for asked in questions])
    unsure = yes & shim.tensor([asked.passage in gold.incomplete for asked in questions])
    allowed = tags[:, :, None] == shim.tensor(range(TAG_COUNTS[scheme]))
    return PairGold(yes.long(), allowed | (unsure[:, None] & (tags == 0))[:, :, None])
