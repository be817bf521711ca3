"""Which records are one person's answers to several questions."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from ..data.record import Row

# Many people answer "parking" or "nothing", and none of them copies another.
_SHORTEST_COPIED_ANSWERS = 40
_FEWEST_STOCK_ANSWERS, _STOCK_SHARE = 50, 0.05


@dataclass(slots=True, eq=False)
class Respondent:
    """`answers` has the text under each question. A plain review is under None."""

    answers: dict[str | None, str] = field(default_factory=dict)

    @property
    def brief(self) -> bool:
        return sum(map(len, self.answers.values())) < _SHORTEST_COPIED_ANSWERS


def stock_answers(respondents: Collection[Respondent]) -> set[str]:
    """What very many give letter for letter, and to several questions: "No answer given"."""
    given = Counter(pair for each in respondents for pair in each.answers.items())
    times, questions = Counter[str](), Counter[str]()
    for (_, text), count in given.items():
        times[text] += count
        questions[text] += count >= _FEWEST_STOCK_ANSWERS
    least = _STOCK_SHARE * given.total()
    return {text for text in times if text and questions[text] > 1 and times[text] >= least}


def number_wordings(respondents: Collection[Respondent], stock: set[str]) -> dict[Respondent, int]:
    """The number is the same for those who repeat one another."""

    def wording(respondent: Respondent) -> object:
        texts = respondent.answers.values()
        if (
            any(respondent.answers)
            and respondent.brief
            and not stock.issuperset(filter(None, texts))
        ):
            return respondent
        return tuple(" ".join(text.split()).casefold() for text in texts)

    numbers: dict[object, int] = {}
    return {each: numbers.setdefault(wording(each), len(numbers)) for each in respondents}


def with_respondents(rows: Iterable[Row]) -> Iterator[tuple[Row, Respondent]]:
    """An id ties answers together wherever they stand. Without one, they must be neighbours with
    the same meta. Nobody answers a question twice.
    """
    by_id: dict[str, Respondent] = {}
    last, last_meta = None, None
    for row in rows:
        record = row.record
        question, meta = record.get("question") or None, record.get("meta", {})
        key = None if record.get("id") is None else str(record["id"])
        known = by_id.get(key) if key else last if meta == last_meta else None
        respondent = known if known and question not in known.answers else Respondent()
        respondent.answers[question] = record.get("text", "")
        if key:
            by_id[key] = respondent
        last, last_meta = None if key else respondent, meta
        yield row, respondent
