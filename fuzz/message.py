"""Fuzz MIME, HTML and word breaking: make fuzz-message"""

import json
import re
import sys

import atheris

with atheris.instrument_imports(include=["spamnb"]):
    # These would load later, on demand, and so give no coverage.
    import spamnb.mail.html.flat
    import spamnb.mail.html.page
    import spamnb.mail.transfer  # noqa: F401
    from spamnb.features.attributes import attributes
    from spamnb.features.origin import origin_of
    from spamnb.features.tokens import tokenize
    from spamnb.mail.bounces import returned_text
    from spamnb.mail.mime import parse

# What stands between these marks is repeated, to reach faults that need a long run of something.
RUN = rb"(?s)<<(.{1,12}?)>>"


def check(data):
    message = parse(re.sub(RUN, lambda run: run[1] * 5_000, data, count=2))
    # Half a character could not be stored or printed.
    "".join([message.subject, message.text, *message.other_texts]).encode()
    attributes(message)
    origin_of(data)
    origin_of(data, is_sent=True)
    returned_text(data)
    for style in ("mail", "words"):
        lines = tokenize(message, style).decode().split("\n")
        assert json.loads('["{}"]'.format('","'.join(lines))) == lines


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
