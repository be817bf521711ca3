from spacy_absa.analysis import workers
from spacy_absa.data.record import Row


class Echo:
    """A worker whose result for a text is the text."""

    def __init__(self):
        self.connection = self
        self.texts = None

    def send(self, texts, questions):
        assert self.texts is None
        self.texts = texts

    def receive(self):
        texts, self.texts = self.texts, None
        return [[{"aspect": text}] for text in texts]


def test_a_slow_worker_keeps_the_order_and_holds_back_the_reading(monkeypatch):
    # The latest batch always finishes first, and the oldest only when no other is left.
    monkeypatch.setattr(workers, "wait", lambda busy: [list(busy)[-1]])
    texts = iter(map(str, range(10_000)))
    read = []
    rows = (read.append(text) or Row("", {"text": text}) for text in texts)
    lead = 0
    for number, row in enumerate(workers._share_out([Echo(), Echo()], rows)):
        assert row.record["opinions"] == [{"aspect": str(number)}]
        lead = max(lead, len(read) - number)
    assert (number, lead) == (9_999, 2 * 3 * 256)
