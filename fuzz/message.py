"""Fuzz MIME, HTML and word breaking: python -P fuzz/message.py -max_total_time=120"""

import json
import sys

import atheris

with atheris.instrument_imports(include=["spamnb"]):
    import spamnb.mail.html.page  # noqa: F401
    from spamnb.features.attributes import attributes
    from spamnb.features.tokens import tokenize
    from spamnb.mail.mime import parse

SYNTAX = [
    *(b"\n", b"\n\n", b"\n--b\n", b"\n--b--\n", b"\nSubject: ", b"\nFrom: a@", b"\nReceived: by "),
    *(b"\nContent-Type: " + kind for kind in (b"", b"text/html", b"message/rfc822")),
    b"\nContent-Type: multipart/mixed; boundary=b",
    *(b"\nContent-Transfer-Encoding: " + name for name in (b"base64", b"quoted-printable")),
    *(b"; charset=" + name for name in (b"", b"utf-7", b"utf-16", b"iso-2022-kr", b"hz-gb-2312")),
    *(b"; name=", b"=?utf-7?b?", b"=?x?q?", b"?=", b"+2AA-", b"http://", b"www.", b"<a href="),
    *(b"<p style=", b"<style>", b"color:", b"font-size:", b"rgb(", b"<!--", b"&#", b"1234"),
    *(text.encode() for text in "가ㄷㅐ中аｗ\u200b\u0301²٣İ😀"),
    *(b"\nMessage-ID: <", b"\nDate: +0100", b"<p class=a id=b>", b".a{", b"?a=", b":80/"),
    *(b"\nContent-Type: multipart/%s; boundary=b" % kind for kind in (b"alternative", b"related")),
    *(b"; name*0*=", b"''", b"%e9", b".eml", b"BEGIN:VCALENDAR\nSUMMARY:", b"\x1b$B", b"\0"),
    *(b"x" * 23, b"\xb0\xa1", b"\xff", b"\xe9"),
]


def check(data):
    raw = b"".join(SYNTAX[byte % len(SYNTAX)] if byte > 127 else bytes([byte]) for byte in data)
    message = parse(b"To: a@example.org" + raw)
    attributes(message)
    for style in ("mail", "words"):
        lines = tokenize(message, style).decode().split("\n")
        assert json.loads('["{}"]'.format('","'.join(lines))) == lines


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
