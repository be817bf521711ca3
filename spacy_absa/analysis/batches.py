"""Rows of text in, one record for each out, in order."""

from collections.abc import Iterable, Iterator, Sequence

from spacy.language import Language

from ..data.record import Label, Row
from ..doc.opinion import get_opinions
from ..doc.question import set_question
from ..doc.records import to_label
from ..errors import UsageError
from ..pipeline.loading import predicted_fields, text_problem
from ..text.scripts import ANY_LANGUAGE
from .language import unreadable_language

# A text's opinions, or why it could not be analysed.
Result = list[Label] | str

_ROWS_A_BATCH = 256
_CHARACTERS_A_BATCH = 80_000


def analyze_rows(nlp: Language, rows: Iterable[Row]) -> Iterator[Row]:
    """Each row's record gains `opinions` or, where the row has a problem, `error`."""
    for batch in batches(rows):
        yield from with_results(batch, analyze_texts(nlp, *readable_texts(batch)))


def batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    batch: list[Row] = []
    characters = 0
    for row in rows:
        batch.append(row)
        characters += len(row.record["text"])
        if len(batch) >= _ROWS_A_BATCH or characters >= _CHARACTERS_A_BATCH:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def readable_texts(batch: list[Row]) -> tuple[list[str], list[str | None]]:
    """The texts, and their questions."""
    records = [row.record for row in batch if not row.problem]
    return [each["text"] for each in records], [each.get("question") for each in records]


def with_results(batch: list[Row], results: list[Result]) -> Iterator[Row]:
    remaining = iter(results)
    for row in batch:
        result = row.problem or next(remaining)
        if isinstance(result, str):
            row.problem, row.record["error"] = result, f"{row.place}: {result}"
        else:
            row.record["opinions"] = result
        yield row


def analyze_texts(
    nlp: Language, texts: list[str], questions: Sequence[str | None] | None = None
) -> list[Result]:
    answers = zip(texts, questions or [None] * len(texts), strict=True)
    lang = nlp.lang or ANY_LANGUAGE
    problems = [text_problem(nlp, text) or unreadable_language(text, lang) for text in texts]
    sound = [answer for answer, problem in zip(answers, problems, strict=True) if not problem]
    # Without the zone, the vocabulary grows with every new word.
    with nlp.memory_zone():
        results = iter(_predict(nlp, sound))
    return [problem or next(results) for problem in problems]


def _predict(nlp: Language, answers: list[tuple[str, str | None]]) -> list[Result]:
    """A batch that fails is halved until the text to blame stands alone."""
    fields = predicted_fields(nlp)
    try:
        asked = (set_question(nlp.make_doc(text), question) for text, question in answers)
        docs = nlp.pipe(asked, batch_size=_ROWS_A_BATCH)
        return [[to_label(opinion, fields) for opinion in get_opinions(doc)] for doc in docs]
    except UsageError:
        # The pipeline is at fault, and no text would fare better.
        raise
    except Exception as error:
        if len(answers) < 2:
            reason = " ".join(f"{type(error).__name__}: {error}".split())
            return [f"the model failed on this text ({reason})"]
    half = len(answers) // 2
    return _predict(nlp, answers[:half]) + _predict(nlp, answers[half:])
