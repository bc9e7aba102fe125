import json

from spamnb.store._render import render_rows


def counts_by_number(counts):
    """The ham and spam counts of each token of the vocabulary, as they would be stored."""
    text = b"".join(render_rows(counts, lambda _, count: (b"%d" % count, b"0")))
    rows, vocabulary = json.loads(b"{%s}" % text), counts.vocabulary
    tokens = (vocabulary.token(number).decode() for number in range(vocabulary.size))
    return {number: tuple(rows.get(token, (0, 0))[:2]) for number, token in enumerate(tokens)}
