"""Fuzz the compiled table code: make fuzz-table"""

import sys
import tempfile
from contextlib import suppress

import atheris

from spamnb.models.counting._counts import Counts
from spamnb.models.counting._vocabulary import Vocabulary
from spamnb.store import _rows
from spamnb.store._render import render_rows

FILLER = b"".join(b"%d\n" % number for number in range(600))


def search(text, tokens):
    with tempfile.TemporaryFile(buffering=0) as file:
        file.write(text)
        return _rows.search(file.fileno(), 0, len(text), tokens, 1)


@atheris.instrument_func
def check(data):
    tokens = data[:400].translate(bytes.maketrans(b'"\0\xff', b"\n\n\n"))
    counts = Counts(Vocabulary(1))
    numbers = counts.vocabulary.numbers(FILLER + tokens, True)
    counts.add(numbers, True, 3)
    text = b"".join(render_rows(counts, lambda _, count: (b"%d" % count, b"0")))
    expected = counts.sum_ratios(counts.vocabulary.numbers(tokens, False), 1)
    for found in (search(text, tokens), _rows.parse([text[:99], text[99:]], 1, 0)):
        assert found.sum_ratios(found.vocabulary.numbers(tokens, False), 1) == expected

    # Damage may be refused, but only as damage.
    at = int.from_bytes(data[:2], "little") % len(text)
    for damaged in (text[:at] + data[2:] + text[at + len(data) // 2 :], text[:at], data):
        with suppress(ValueError):
            search(damaged, tokens + FILLER[:40])
        with suppress(ValueError):
            _rows.parse([damaged], 1, 0)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
