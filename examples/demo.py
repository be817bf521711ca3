"""Prints the opinions in a few reviews: `python examples/demo.py training/model-best`."""

import sys
from pathlib import Path

import spacy

nlp = spacy.load(sys.argv[1])
reviews = Path(__file__).with_name("reviews.txt").read_text(encoding="utf-8").splitlines()
for doc in nlp.pipe(reviews):
    print(f"\n{doc.text}")
    for op in doc._.opinions:
        words = ", ".join(span.text for span in op.opinion_words)
        target = op.target.text if op.target else "(implicit)"
        print(f"  {target:16}{op.aspect:13}{op.polarity:10}{op.score:.2f}  {words}")
    if not doc._.opinions:
        print("  no opinion")
