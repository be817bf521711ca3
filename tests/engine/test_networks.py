"""Each graph against the torch module or the transformers model that it stands for."""

import numpy
import pytest
import torch
from transformers import AutoConfig, AutoModel

from spacy_absa.engine.encoder import BertEncoder, is_known
from spacy_absa.engine.one_pass import one_pass_graph
from spacy_absa.engine.running import Session
from spacy_absa.engine.tagging import iog_graph, tas_bert_graph
from spacy_absa.engine.topics import matcher, topics_graph
from spacy_absa.models.batches import passes
from spacy_absa.nn.encoder import Encoder
from spacy_absa.nn.iog import IOG, Queries
from spacy_absa.nn.one_pass import OnePass
from spacy_absa.nn.packing import to_int8, without_adapter
from spacy_absa.nn.tas_bert import TASBERTHeads
from spacy_absa.nn.topics import Subjects, Topics, Wordings, match
from spacy_absa.text.pieces import PieceSequence

LENGTHS = [9, 16, 11, 12, 10]
WIDTH = 40


def shaken(module, spread=0.2):
    """Many weights start at zero, where a mistake would not show."""
    torch.manual_seed(0)
    with torch.no_grad():
        for weight in module.parameters():
            weight += spread * torch.randn_like(weight)
    return module.eval()


def config_of(family, **settings):
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
    return AutoConfig.for_model(family, vocab_size=50, intermediate_size=70, **sizes, **settings)


@pytest.mark.parametrize(("int8", "most_error"), [(False, 1e-5), (True, 0.03)])
@pytest.mark.parametrize(
    ("family", "types", "adapter_rank"),
    [
        ("bert", 2, 0),
        ("roberta", 1, 0),
        ("roberta", 1, 2),
        ("xlm-roberta", 1, 0),
        ("camembert", 1, 0),
    ],
)
def test_an_encoder(family, types, adapter_rank, int8, most_error):
    config = config_of(family, type_vocab_size=types)
    encoder = shaken(Encoder(AutoModel.from_config(config), adapter_rank, adapter_layers=1))
    engine = BertEncoder(config.to_dict(), without_adapter(encoder.state_dict()), int8=int8)
    sequences = [
        PieceSequence(torch.randint(5, 50, (n,)).tolist(), [0] * 6 + [1] * (n - 6), [1, 1, n - 1])
        for n in LENGTHS
    ]
    with torch.no_grad():
        expected = numpy.concatenate(
            [
                encoder(*torch.tensor([[pieces], [types], [[1] * len(pieces)]]))[0, wanted]
                for pieces, types, wanted in sequences
            ]
        )
    found = engine(sequences, 16)
    assert numpy.linalg.norm(found - expected) < most_error * numpy.linalg.norm(expected)
    assert (found == numpy.concatenate([engine([each], 16) for each in sequences])).all()


def test_shrinking_a_large_column_spares_the_others(monkeypatch):
    config = config_of("roberta")
    state = shaken(Encoder(AutoModel.from_config(config))).state_dict()
    for name, weight in state.items():
        if name.endswith("LayerNorm.bias"):
            weight[7] = 15
        elif weight.shape[1:] == (32,):
            weight[:, 7] /= 15

    def encode(int8):
        sequence = PieceSequence([*range(5, 21)], [0] * 16, [*range(16)])
        return BertEncoder(config.to_dict(), state, int8=int8)([sequence], 16)

    exact, shrunk = encode(False), encode(True)
    monkeypatch.setattr("spacy_absa.engine.encoder._OUTLIER_SHARE", 1)
    assert numpy.linalg.norm(shrunk - exact) < 0.6 * numpy.linalg.norm(encode(True) - exact)


def test_other_encoders_are_left_to_torch():
    others = [config_of("mpnet"), config_of("bert", hidden_act="relu")]
    assert [is_known(it.to_dict()) for it in (config_of("bert"), *others)] == [True, False, False]


def test_no_pair_of_weights_can_overflow():
    weight = numpy.random.default_rng(0).normal(size=(50, 31)).astype("f")
    full = numpy.abs(weight).max(1, keepdims=True) / 127
    for given in [(weight,), (numpy.rint(weight / full).astype("int8"), full)]:
        packed, scales = to_int8(*given)
        pairs = packed[:, :30].astype(int).reshape(50, 15, 2)
        assert 255 * max(pairs.clip(min=0).sum(2).max(), -pairs.clip(max=0).sum(2).min()) < 2**15
        assert (numpy.abs(packed * scales - weight) <= scales * 1.001).all()
        assert to_int8(packed, scales)[0] is packed


def words(chosen=range(5)):
    vectors = numpy.random.default_rng(0).normal(size=(5 * 16, WIDTH)).astype("f")
    ((_, vectors, rows),) = passes(vectors, [range(16 * i, 16 * i + LENGTHS[i]) for i in chosen])
    return vectors, rows


def assert_close(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        numpy.testing.assert_allclose(ours, theirs.detach(), atol=2e-4, rtol=1e-4)


@pytest.mark.parametrize("given", [[], [[0, 8, 9], [3, 0, 12]]])
@pytest.mark.parametrize("labels", [(5, 3, True), (1, 1, True), (4, 2, False)])
def test_the_one_pass_heads(labels, given):
    sizes = dict(zip(["aspect_count", "polarity_count", "has_targets"], labels, strict=True))
    module = shaken(OnePass(input_width=WIDTH, width=24, max_target_words=4, **sizes))
    session, given = Session(one_pass_graph(module)), numpy.array(given, int).reshape(-1, 3)
    vectors, rows = words()
    found = session(vectors, rows, given)
    assert_close(
        found, module(torch.tensor(vectors), torch.tensor(rows), None, torch.tensor(given))
    )
    assert bool(len(found[2])) == (labels[2] or bool(len(given)))
    alone = session(*words([0]), given[:1])
    slots = numpy.r_[0, 5 + numpy.arange(len(alone[2]))]
    assert all((own == every[:1]).all() for own, every in zip(alone[:2], found[:2], strict=True))
    assert all((own == every[slots]).all() for own, every in zip(alone[3:], found[3:], strict=True))


@pytest.mark.parametrize(
    ("encoder", "decoder", "conditioned", "projection"),
    [("iog", "crf", True, 20), ("io", "greedy", False, None), ("outward", "crf", True, None)],
)
def test_the_tagger(encoder, decoder, conditioned, projection):
    settings = {"conditioned": conditioned, "projection": projection, "decoder": decoder}
    counts = {"aspect_count": 3, "polarity_count": 2}
    module = shaken(IOG(input_width=WIDTH, width=12, encoder=encoder, **settings, **counts))
    session = Session(iog_graph(module))
    columns = numpy.array(
        [[0, 0, 10, 3, 4], [9, 1, 11, 6, 5], [1, 0, 0, 0, 0], [0, 1, 2, 3, 1], [2, 0, 1, 1, 2]]
    )
    vectors, rows = words()
    found = session(vectors, rows, *columns)
    assert_close(
        found, module(torch.tensor(vectors), Queries(*map(torch.tensor, (rows, *columns))))
    )
    assert (session(*words([2]), *columns[:, 2:3])[0][0, :11] == found[0][2, :11]).all()


def test_the_heads_of_tas_bert():
    module = shaken(TASBERTHeads(width=WIDTH, scheme="TO", decoder="crf"))
    vectors, rows = words()
    found = Session(tas_bert_graph(module))(vectors, rows)
    expected = module(torch.tensor(vectors), torch.tensor(rows))
    is_word = rows[:, 1:] >= 0
    assert_close(
        [found[0], found[1][is_word], *found[2:]],
        [expected[0], expected[1][is_word], *expected[2:]],
    )


def test_the_topic_head():
    module = shaken(Topics(input_width=WIDTH, width=20, aspects=[*"abc"], polarities=[*"xy"]))
    session = Session(topics_graph(module))
    columns = numpy.array([[0, 0, 10, 3, 4], [0, 1, 11, 6, 5], [0, 1, 2, 3, 1], [2, 0, 1, 1, 2]])
    vectors, rows = words()
    (found,) = session(vectors, rows, *columns)
    subjects = Subjects(*map(torch.tensor, (rows, *columns)))
    assert_close([found], [module(torch.tensor(vectors), subjects)])
    assert (session(*words([2]), *columns[:, 2:3])[0] == found[2]).all()
    vectors = torch.nn.functional.normalize(torch.randn(60, 2, 20), dim=2)
    lines = module.prepare(
        Wordings(vectors[:12, 1], torch.arange(12) % 3, torch.arange(12) % 4 + 1)
    )
    expected = match(vectors.flatten(1), lines).argmax(1).tolist()
    assert matcher(lines)(vectors.flatten(1).numpy())[0].tolist() == expected
    assert len(set(expected)) > 3
