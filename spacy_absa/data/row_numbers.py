"""The row of the user's own file that each record came from."""

import re
from collections.abc import Iterable, Iterator

from .record import Record, Row

_TABLE_ROW = re.compile(r"\brow (\d+)(?: \(line \d+\))?$")


class RowCounter:
    """Counts rows under a header of one row. A record's `source_row` sets the count right."""

    def __init__(self) -> None:
        self.rows_seen = 0
        self.row = 1
        self.started_again = False
        self._shared: object = None
        self._questions: set[str | None] = set()

    def count(self, record: Record) -> int:
        """The answers in one row share all but their question and text."""
        shared, question = (record.get("id"), record.get("meta")), record.get("question")
        if shared != self._shared or question in self._questions or "source_row" in record:
            row = record.get("source_row", self.row + 1)
            self.started_again |= self.rows_seen > 0 and row <= self.row
            self.rows_seen, self.row = self.rows_seen + 1, row
            self._shared, self._questions = shared, set()
        self._questions.add(question)
        return self.row


def with_source_rows(rows: Iterable[Row]) -> Iterator[Row]:
    """A record states its row where counting would go wrong, as under a title or in a new file."""
    counter = RowCounter()
    for row in rows:
        counted = counter.count(row.record)
        if (found := _TABLE_ROW.search(row.place)) and int(found[1]) != counted:
            counter.row = row.record["source_row"] = int(found[1])
        yield row
