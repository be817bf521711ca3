"""File formats. Readers yield records and writers take them."""

from .labelled import READERS, read_labelled, read_rows
from .texts import read_texts
from .writing import WRITERS, output_format, write_records

__all__ = [
    "READERS",
    "WRITERS",
    "output_format",
    "read_labelled",
    "read_rows",
    "read_texts",
    "write_records",
]
