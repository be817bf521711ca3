"""Every review and opinion, in columns, for the page's script to count."""

from collections import defaultdict
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from ..insights.columns import NO_VALUE
from ..insights.summary import Summary
from ..insights.survey import Mention
from ..insights.tables import FEW_REVIEWS

# Past this many reviews the page leaves out texts, so that it stays quick to open.
MOST_TEXTS = 20_000
_EPOCH = date(1970, 1, 1)


def choose_texts(summary: Summary) -> np.ndarray:
    """Whether each review's text goes into the page. A respondent's answers go together.

    Up to half are chosen so that rare themes, groups and targets have a quote. The rest are random.
    """
    people = summary.reviews.person
    opinions = summary.opinions.sample(frac=1, random_state=0)
    opinions = opinions.join(summary.reviews[[facet.key for facet in summary.facets]], on="review")
    kinds = [
        ["theme", "polarity", "request"],
        *([facet.key] for facet in summary.facets),
        ["target"],
    ]
    rare = pd.concat(opinions.drop_duplicates(keys).person for keys in kinds).drop_duplicates()
    wanted = pd.concat(
        [rare[: MOST_TEXTS // 2], people.drop_duplicates().sample(frac=1, random_state=0)]
    )
    return people.isin(wanted.drop_duplicates()[:MOST_TEXTS]).to_numpy()


def page_data(summary: Summary, has_text: np.ndarray) -> dict[str, Any]:
    """Columns hold positions in the lists of names, or -1 for none."""
    reviews, mentions = summary.survey.reviews, summary.survey.mentions
    coded = {name: summary.opinions[name].cat for name in ("theme", "target", "polarity")}
    spellings = defaultdict(set)
    for spelling, name in summary.spellings.items():
        spellings[name].add(spelling.lower())
    words: dict[str, int] = {}
    said = [
        [words.setdefault(word, len(words)) for word in dict.fromkeys(m.words)] for m in mentions
    ]
    return {
        "noun": "respondent" if summary.survey.several_answers else "review",
        "few": FEW_REVIEWS,
        "noValue": NO_VALUE,
        "signed": summary.signed,
        "shownPolarities": summary.polarities,
        "vague": summary.vague,
        "names": {name: list(column.categories) for name, column in coded.items()},
        "spellings": [sorted(spellings[name]) for name in coded["target"].categories],
        "words": list(words),
        "facets": [facet._asdict() for facet in summary.facets],
        "periods": summary.periods.labels if summary.periods else [],
        "costs": summary.costs.to_dict("records") if summary.scale and summary.signed else [],
        "reviews": {
            "name": [review.name for review in reviews],
            "text": [r.text if kept else None for r, kept in zip(reviews, has_text, strict=True)],
            "day": [review.day and (review.day - _EPOCH).days for review in reviews],
            **{name: summary.reviews[name].tolist() for name in ("person", "wording", "period")},
        },
        "opinions": {
            **{name: column.codes.tolist() for name, column in coded.items()},
            "review": summary.opinions.review.tolist(),
            "request": summary.opinions.request.astype(int).tolist(),
            "wordCount": list(map(len, said)),
            "words": [word for each in said for word in each],
            "quote": [_quote(mention) if has_text[mention.review] else 0 for mention in mentions],
        },
    }


def _quote(mention: Mention) -> list[int]:
    """The score in percent, and the ends of the sentence, the target and each opinion word."""
    spans = (mention.sentence_at or (0, 0), mention.target_at or (0, 0), *mention.words_at)
    return [round(100 * mention.score), *(end for span in spans for end in span)]
