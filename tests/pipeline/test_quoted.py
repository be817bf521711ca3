import pytest

from spacy_absa import Opinion
from spacy_absa.nn.topics import Kind
from spacy_absa.pipeline.quoted import QuotedExamples
from spacy_absa.pipeline.wordings import Phrase
from spacy_absa.text.tokenizer import blank_pipeline

DOC = blank_pipeline("en").make_doc("The lid leaks, the base wobbles and it won’t boil.")
LID, BASE, IMPLICIT = (Opinion(target, sent=DOC[:]) for target in (DOC[1:2], DOC[5:6], None))


@pytest.mark.parametrize(
    ("examples", "opinions", "owners"),
    [
        ({"LID leaks!": 1}, [LID, BASE, IMPLICIT], [1, None, None]),
        ({"won't boil": 1}, [LID, BASE, IMPLICIT], [None, None, 1]),
        ({"won't boil": 1}, [LID], [1]),
        ({"won't boil": 1}, [LID, BASE], [None, None]),
        ({"lid": 1}, [LID], [None]),
        ({"the lid": 1, "the lid leaks": 2}, [LID], [2]),
        ({"lid leaks": 1, "Lid leaks.": 2}, [LID], [None]),
        ({"lid leaks, the base wobbles": 1}, [LID, BASE], [None, None]),
    ],
)
def test_which_opinion_an_example_settles(examples, opinions, owners):
    phrases = [Phrase(text, Kind.EXAMPLE, owner) for text, owner in examples.items()]
    assert QuotedExamples(phrases).owners(opinions) == owners
