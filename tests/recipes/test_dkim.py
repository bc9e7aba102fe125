"""A signature made before filtering holds after it."""

import dkim
import pytest

from tests.serve.running import KOREAN_SPAM, request, serving

# Spacing, case and folding that any re-serialising would tidy.
MESSAGE = (
    b"cc:   Lee  <lee@example.org>,\n\t kim@example.org \n" + KOREAN_SPAM + b"end \t\n"
).replace(b"\n", b"\r\n")


@pytest.mark.parametrize("way", ["filter", "server"])
def test_the_strictest_signature_still_verifies(spamnb, trained, tmp_path, key, way):
    private, record = key

    def verifies(message):
        return dkim.verify(message, dnsfunc=lambda name, timeout=0: record)

    strict = (b"simple", b"simple")
    signed = dkim.sign(MESSAGE, b"test", b"example.org", private, canonicalize=strict) + MESSAGE
    if way == "filter":
        stamped = spamnb("classify", "--filter", "--model", trained, input=signed).stdout
    else:
        with serving("--socket", tmp_path / "s", "--model", trained) as server:
            stamped = server.send(request("PROCESS", signed)).partition(b"\r\n\r\n")[2]
    assert stamped.startswith(b"X-Spamnb-Status: spam ")
    assert verifies(stamped)
    assert not verifies(stamped.replace(b"cc:   Lee", b"cc: Lee"))
