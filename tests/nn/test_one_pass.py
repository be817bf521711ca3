import pytest
import torch

from spacy_absa.nn.one_pass import OnePass


def decode(pairs, *, pools_aspects=False, held=0.001):
    """One word that is a target with probability 0.8, and has these (aspect, polarity) scores."""
    heads = OnePass(
        input_width=4,
        width=4,
        max_target_words=1,
        aspect_count=3,
        polarity_count=2,
        has_targets=True,
        pools_aspects=pools_aspects,
    )
    with torch.no_grad():
        for weight in heads.parameters():
            weight.zero_()
        heads.targets.score.bias.fill_(torch.tensor(0.8).logit())
        held = torch.tensor(held).logit()
        heads.sentence_labels.bias[:, :2], heads.sentence_labels.bias[:, 2:] = held, -30
        # The sentence's logits enter those of its spans, which this cancels.
        heads.span_labels.pair.bias.copy_(torch.tensor(pairs).logit().flatten() - (held + 3) / 2)
        opinions, scores = heads(torch.zeros(1, 4), torch.tensor([[0]]), 0.1)
    return dict(zip(map(tuple, opinions[:, 3:].tolist()), scores.tolist(), strict=True))


@pytest.mark.parametrize(("pools_aspects", "score"), [(False, 0.8 * 0.4), (True, 0.8 * 0.9)])
def test_doubt_between_aspects_gives_one_opinion(pools_aspects, score):
    found = decode([[0.01, 0.3], [0.05, 0.4], [0.01, 0.2]], pools_aspects=pools_aspects)
    assert found == pytest.approx({(1, 1): score})


def test_pooling_leaves_a_second_opinion_its_own_score():
    found = decode([[0.01, 0.6], [0.01, 0.9], [0.01, 0.01]], pools_aspects=True)
    assert found == pytest.approx({(0, 1): 0.8 * 0.6, (1, 1): 0.8})


@pytest.mark.parametrize(("held", "score"), [(0.1, 0.2), (0.5, 0.5), (0.9, 0.6)])
def test_a_pair_that_the_sentence_holds_lifts_its_target_up_to_three_times(held, score):
    found = decode([[0.01, 0.25], [0.01, 0.01], [0.01, 0.01]], held=held)
    assert found == pytest.approx({(0, 1): score})
