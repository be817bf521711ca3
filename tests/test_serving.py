"""The service in docs/serving.md, on the loopback address."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import spacy_absa
from benchmarks.service import post, service_code
from tests.samples import TEXTS


@pytest.fixture(scope="module")
def port(ready):
    service = {"__name__": "service"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spacy_absa, "load", lambda: ready)
        exec(service_code(), service)
    with service["Server"](("127.0.0.1", 0), service["Handler"]) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server.server_port
        server.shutdown()


def test_eight_threads_get_what_each_text_gets_alone(port, ready):
    alone = {text: [op.to_dict() for op in ready(text)._.opinions] for text in [*TEXTS, ""]}
    requests = [[*alone][first % 5 :: 1 + first % 3] for first in range(24)]
    with ThreadPoolExecutor(8) as callers:
        replies = list(callers.map(lambda texts: post(port, json.dumps(texts)), requests))
    assert replies == [(200, [alone[text] for text in texts]) for texts in requests]
    assert alone[TEXTS[0]]


@pytest.mark.parametrize("body", ["", "no JSON", '"a text"', "[1]", '["\\ud83d"]'])
def test_a_bad_request_is_told_so_and_the_next_is_answered(port, body):
    status, reply = post(port, body)
    assert (status, [*reply]) == (400, ["error"])
    assert post(port, "[]") == (200, [])
