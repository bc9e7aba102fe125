import base64
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamnb import limits
from spamnb.features.tokens import tokenize
from spamnb.mail.html.page import render
from spamnb.mail.mime import parse
from tests.hostile import HEAD, MULTIPART, nested_multiparts
from tests.samples import sample, tokens

KOREAN = "내일 회의는 세 시에 시작합니다"


def words(text):
    return set(re.findall(r"\w+", text))


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        (KOREAN, "utf-8", "UTF-8"),
        ("똠방각하 광고", "cp949", "ks_c_5601-1987"),
        (KOREAN, "iso-2022-kr", "iso-2022-kr"),
        ("免费发票", "gbk", "gb2312"),
        ("無料です", "iso-2022-jp", "iso-2022-jp"),
        ("Привет", "koi8-r", "koi8-r"),
        ("Win £100", "cp1252", "iso-8859-1"),
        ("café", "utf-7", "utf-7"),
        (KOREAN, "utf-16", "utf-16"),
        *((KOREAN, "cp949", label) for label in ("", "us-ascii", "iso-8859-1", "unknown-8bit")),
        *((KOREAN, "utf-8", label) for label in ("", "uft-8", "euc-kr", "iso-8859-1", "default")),
    ],
)
def test_charsets_right_wrong_and_unknown(text, encoding, label):
    head = f'Content-Type: text/plain; charset="{label}"\nContent-Transfer-Encoding: base64\n\n'
    assert parse(HEAD + head.encode() + base64.b64encode(text.encode(encoding))).text == text


@pytest.mark.parametrize(
    "subject",
    [
        KOREAN.encode(),
        KOREAN.encode("cp949"),
        b"=?euc-kr?B?%s?=" % base64.b64encode(KOREAN.encode("cp949")),
        b"=?uft-8?b?%s?=" % base64.b64encode(KOREAN.encode()),
    ],
)
def test_subjects(subject):
    assert parse(b"From: a@example.com\nSubject: " + subject + b"\n\nbody").subject == KOREAN


def test_a_short_raw_subject_goes_by_the_charset_of_the_body():
    raw = "Subject: 주식\nContent-Type: text/plain; charset=euc-kr\n\nbody".encode("cp949")
    assert parse(raw).subject == "주식"


CHEAP = base64.b64encode(b"cheap watches")
BASE64 = b"Content-Transfer-Encoding: base64\n\n"
FAULTS = {
    "stray characters in base64": HEAD + BASE64 + CHEAP[:6] + b"!*" + CHEAP[6:],
    "base64 without padding": HEAD + BASE64 + CHEAP.rstrip(b"="),
    "footer after base64": HEAD + BASE64 + CHEAP + b"\n-- \nthe list's footer",
    "damaged base64 in a part": MULTIPART + b"--b\n" + BASE64 + b"?" + CHEAP + b"\n--b--\n",
    "no closing boundary": MULTIPART + b"--b\n\ncheap watches\n",
    "no boundary at all": MULTIPART + b"cheap watches\n",
    "another boundary": MULTIPART
    + b"--c\nContent-Type: text/plain\n"
    + BASE64
    + CHEAP
    + b"\n--c--\n",
    "no boundary parameter": HEAD + b"Content-Type: multipart/mixed\n\ncheap watches\n",
    "no gap in a part": MULTIPART + b"--b\nContent-Type: text/plain\ncheap watches\n\n--b--\n",
    "no gap after the header": HEAD + b"cheap watches\n",
    "stray header line": HEAD + b"stray\nContent-Type: text/plain\n" + BASE64 + CHEAP,
    "quoted-printable": HEAD
    + b"Content-Transfer-Encoding: quoted-printable\n\nch=\neap w=61tches =Z",
    "nested message": HEAD + b"Content-Type: message/rfc822\n\nSubject: cheap\n\nwatches",
    "nested message with a bad header": HEAD + b"Content-Type: message/rfc822\n\n cheap watches",
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_damaged_mail_is_still_read(fault, ending):
    assert {"cheap", "watches"} <= tokens(FAULTS[fault].replace(b"\n", ending))


@pytest.mark.parametrize("kind", [b"application/pdf", b"text/plain"])
def test_text_after_a_large_attachment(kind):
    attachment = b'--b\nContent-Type: %s; name="a.pdf"\n\n' % kind + b"filler\n" * 500_000
    found = tokens(MULTIPART + attachment + b"--b\n\ncheap watches\n--b--\n")
    assert {"cheap", "watches", "file:pdf", f"part:{kind.decode()}"} <= found


def test_text_at_the_end_of_a_large_body():
    assert "watches" in tokens(HEAD + b"\n" + b"filler " * 500_000 + b"cheap watches")


@pytest.mark.parametrize(
    "text",
    [
        "Note: bring the keys\nand the map",
        "Warning: wet paint\n\nKeep off",
        "Date: soon\nTo: you",
        "From the desk of the boss\nNote: no parking\n\nThanks",
    ],
)
def test_text_that_looks_like_a_header(text):
    assert words(parse(text.encode()).text) == words(text)


def test_a_subject_with_no_gap_after_it_loses_no_words():
    message = parse(b"Subject: gas deal\r\nnote: volumes are up\r\nthanks")
    assert (message.subject, message.text) == ("gas deal", "note: volumes are up\nthanks")


def test_nesting_up_to_the_limit_and_past_it():
    within, past = (parse(nested_multiparts(limits.NESTING + more)) for more in (0, 1))
    assert (within.text, within.overruns) == ("innermost", ())
    assert (past.text, past.overruns) == ("innermost", (("nesting", "more than 50 levels"),))


@given(st.data())
def test_mangled_mail_raises_nothing(data):
    raw = bytearray(data.draw(st.sampled_from([*FAULTS.values(), *sample("spam")])))
    for _ in range(4):
        start = data.draw(st.integers(0, len(raw)))
        raw[start : start + data.draw(st.integers(0, 9))] = data.draw(st.binary(max_size=4))
    assert tokenize(parse(bytes(raw))).decode().count("\n") >= 5


def expected_texts(message):
    for part in message["parts"]:
        body = part["body"] if isinstance(part["body"], dict) else {}
        is_binary = any(
            "audio" in str(h["value"]) or "image" in str(h["value"]) for h in part["headers"]
        )
        if "Message" in body:
            yield from expected_texts(body["Message"])
        elif "Html" in body:
            yield render(body["Html"]).text
        # That parser shows what it cannot decode as text; we decode what we can of it.
        elif "Text" in body and not is_binary and not part.get("is_encoding_problem"):
            yield body["Text"]


def test_against_another_parsers_expected_output(corpus):
    files = sorted((corpus("formats") / "mail-parser").glob("*/*.eml"))
    assert len(files) > 25
    for file in files:
        raw = file.read_bytes().replace(b"\r\n", b"\n")
        expected = " ".join(expected_texts(json.loads(file.with_suffix(".json").read_bytes())))
        message = parse(raw)
        assert words(expected) <= words(" ".join([message.text, *message.other_texts])), file
        assert parse(raw.replace(b"\n", b"\r\n")) == parse(raw), file


@pytest.mark.parametrize("value", [b"%s", b" %s ", b"\n\t%s", b" %s (comment)", b" %s;", b"%s\n "])
@pytest.mark.parametrize(
    ("encoding", "body"),
    [(b"BASE64", b"d2F0Y2hlcz00MQ=="), (b"quoted-printable", b"w=61tches=3D41")],
)
def test_an_encoding_is_known_whatever_surrounds_its_name(encoding, body, value):
    raw = b"To: a@example.org\nContent-Transfer-Encoding:%s\n\n%s\n" % (value % encoding, body)
    assert parse(raw).text == "watches=41"


def test_html_is_known_with_a_comment_after_its_type():
    assert parse(HEAD + b"Content-Type: text/html (page)\n\n<b>wat</b>ches").text == "watches"


def test_so_it_is_where_no_empty_line_ends_the_header_of_its_part():
    part = b"--b\nContent-Type: text/html (page)\n<b>wat</b>ches for: you\n--b--\n"
    assert "watches" in parse(HEAD + b"Content-Type: multipart/mixed; boundary=b\n\n" + part).text


@pytest.mark.parametrize("second", [b"7bit", b"quoted-printable"])
def test_of_two_encodings_the_first_counts_even_when_it_is_damaged(second):
    fields = b"Content-Transfer-Encoding: base64\nContent-Transfer-Encoding: %s\n" % second
    message = parse(b"Message-ID: <a@example.org>\n" + fields + b"\nd2F0*Y2hlcw\n")
    assert (message.text, message.tricks) == ("watches", ["damaged-base64"])


@given(
    st.sampled_from([b"", b"7bit", b"8BIT", b"binary", b"base64", b"quoted-printable"]),
    st.lists(st.sampled_from([b"\n", b" ", b"=41", b"QUJD", b"a: b", b"--", b"\xe9"]), max_size=9),
)
def test_a_usual_header_makes_no_difference_to_the_text(encoding, pieces):
    rest = b"To: a@example.org\nContent-Transfer-Encoding: %s\n\n%s" % (encoding, b"".join(pieces))
    assert parse(b"Message-ID: <a@example.org>\n" + rest).text == parse(rest).text
