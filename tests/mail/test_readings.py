"""We read what the reader sees, whatever surrounds or disguises it."""

import base64
import quopri
import re

import pytest

from spamnb import limits
from spamnb.mail.mime import parse
from spamnb.sources.sheets.choices import Choices
from spamnb.sources.sheets.rows import parse_sheet
from tests.hostile import HEAD
from tests.samples import INPUTS, tokens

PITCH = "Claim cheap watches"
DECOY = "The minutes of our meeting follow"
LINK = "https://prize.example.net/claim"
KOREAN = "무담보 대출을 즉시 승인해 드립니다"


def part(kind, content, fields=""):
    content = content.encode() if isinstance(content, str) else content
    return f"Content-Type: {kind}\n{fields}\n".encode() + content


def encoded(kind, content, fields=""):
    content = content.encode() if isinstance(content, str) else content
    return part(kind, base64.encodebytes(content), f"{fields}Content-Transfer-Encoding: base64\n")


def multipart(kind, *parts, mark=0, before="", after=""):
    line = b"\n--m%d" % mark
    inside = b"".join(line + b"\n" + each for each in parts) + line + b"--\n"
    return part(f"multipart/{kind}; boundary=m{mark}", before.encode() + inside + after.encode())


def nested(inner, depth):
    for mark in range(1, depth + 1):
        inner = multipart("mixed", inner, mark=mark)
    return inner


PAGE = encoded("text/html", f'<a href="{LINK}">{PITCH}</a>')
HAM = part("text/plain", DECOY)
HAM_PAGE = part("text/html", f'<a href="https://lists.example.org">{DECOY}</a>')
SMALL = [b"\nx"] * 20_000


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("nested-51", {"subject:credit", "your"}),
        ("decoy-plain-part", {"claim", "url:prize.example.net"}),
        ("html-as-octet-stream", {"claim", "url:prize.example.net"}),
        ("svg-attachment", {"claim", "url:prize.example.net"}),
        ("calendar-folded", {"claim", "url:prize.example.net"}),
        ("meta-in-plain-text", {"cheap", "viagra"}),
        ("comment-in-content-type", {"cheap", "viagra"}),
        ("charset-unicode", {"please", "collect"}),
        ("utf8-labelled-iso2022jp", {"会議"}),
        ("cp949-labelled-utf8", {"대출"}),
        ("quoted-printable-8bit", {"무료", "클릭"}),
        ("split-encoded-word", {"subject:광고", "subject:대출"}),
    ],
)
def test_inputs_that_were_misread(name, wanted):
    raw = (INPUTS / f"{name}.eml").read_bytes()
    assert wanted <= tokens(raw)
    assert not {"nclaim", "ample", "kernel"} & set(re.findall(r"\w+", parse(raw).text.lower()))


OVERRUNS = {
    "around": lambda: nested(PAGE, 300),
    "before": lambda: multipart("mixed", nested(b"\n", 60), PAGE),
    "messages": lambda: b"Content-Type: message/rfc822\nTo: a\n\n" * 500 + PAGE,
    "a message, deep": lambda: nested(encoded("message/rfc822", HEAD + nested(PAGE, 20)), 55),
    "empty parts": lambda: multipart("mixed", *[b""] * 1_001, PAGE, *[b""] * 1_001),
    "parts before": lambda: multipart("mixed", *SMALL, PAGE),
    "parts after": lambda: multipart("mixed", PAGE, *SMALL),
    "header": lambda: b"X: y\n" * limits.HEADER_LINES + PAGE,
    "size": lambda: multipart("mixed", PAGE, part("image/png", bytes(limits.MESSAGE_BYTES))),
}


@pytest.mark.parametrize("name", OVERRUNS)
def test_past_a_limit_the_pitch_is_still_read(name):
    message = parse(HEAD + OVERRUNS[name]())
    assert message.overruns
    assert PITCH in message.text
    assert (message.subject, message.links) == ("test", [(LINK, PITCH)])


@pytest.mark.parametrize("filler", [" ", "\n"])
def test_blank_space_does_not_push_the_pitch_out(filler):
    padding = "." + filler * 1_100_000 + "."
    assert PITCH in parse(HEAD + part("text/plain", padding + PITCH + padding)).text


FILLERS = [*"\u200b\u00ad\u180b\u2800\u3164\ufe0f\x01\x7f\U000e0020\U0001d173", "\u200c\xa0 \u034f"]


@pytest.mark.parametrize("count", [3_000, 150_000])
@pytest.mark.parametrize("filler", FILLERS, ids=ascii)
def test_nor_do_invisible_characters_push_it_out_of_the_opening(filler, count):
    def words(raw):
        return {token for token in tokens(raw) if "cheap" in token or "length:" in token}

    padded = filler * count + PITCH + filler * count
    assert words(padded.encode()) == words(PITCH.encode())
    for kind in ("text/plain", "text/html"):
        assert words(HEAD + part(kind, padded)) == words(HEAD + part(kind, PITCH))


def test_nor_do_their_entities():
    padding = "&zwnj;&#x200b;&nbsp;&#10240;" * 60_000
    assert "cheap watches" in tokens(HEAD + part("text/html", padding + PITCH + padding))


@pytest.mark.parametrize(
    "written",
    [
        lambda subject: b"From: a@b\nTo: c@d\nSubject: " + subject + b"\n\nx",
        lambda subject: b"From: a@b\nSubject: =?utf-8?b?" + base64.b64encode(subject) + b"?=\n\nx",
        lambda subject: b"Subject: " + subject + b"\nx",
    ],
    ids=["raw", "encoded", "text"],
)
@pytest.mark.parametrize("filler", ["\u200b", "\u2800", "\xa0"], ids=ascii)
def test_nor_out_of_the_subject(filler, written):
    padding = filler * 100_000
    assert "subject:cheap watches" in tokens(written((padding + PITCH + padding).encode()))


def test_nor_do_they_make_two_alternatives_seem_the_same():
    padding = " " + "\u200b" * 9_000
    body = multipart(
        "alternative", part("text/plain", PITCH + padding), part("text/html", DECOY + padding)
    )
    assert "cheap watches" in tokens(HEAD + body)


@pytest.mark.parametrize(
    "body",
    [
        part("text/html", "cheap wat<bdo dir=rtl>se<b>hc</b></bdo> now"),
        part("text/html", "<bdo dir=ltr>cheap watches now"),
        part("text/html", "<style>i{unicode-bidi:bidi-override}</style>cheap <i>sehctaw</i> now"),
        part("text/html", "cheap &#x202e;sehctaw&#x202c; now"),
        part("text/plain", "cheap \u202ewon sehctaw"),
    ],
    ids=range(5),
)
def test_text_written_backwards_is_read_as_it_is_shown(body):
    assert {"cheap watches", "watches now"} <= tokens(HEAD + body)


def test_so_it_is_in_a_subject_and_in_a_text_file():
    found = tokens("Subject: \u202emialc\n\u202esehctaw".encode())
    assert {"subject:claim", "watches"} <= found


@pytest.mark.parametrize(
    "body",
    [
        multipart("alternative", HAM, PAGE),
        multipart("alternative", HAM_PAGE, PAGE),
        multipart("alternative", PAGE, part("text/x-unknown", DECOY)),
        multipart("alternative", PAGE, part("application/x-unknown", f"<html>{DECOY}")),
        multipart("alternative", PAGE, multipart("mixed", part("text/x-a", DECOY), mark=1)),
        multipart("alternative", HAM, multipart("related", PAGE, HAM_PAGE, mark=1)),
        multipart('related; start="<a>"', HAM_PAGE, b"Content-ID: <a>\n" + PAGE),
        multipart("mixed", PAGE, before=DECOY, after=DECOY),
        multipart("mixed", PAGE, before="--other\n" + HAM.decode(), after="--m0\n\n" + DECOY),
        multipart("mixed", PAGE.replace(b"\n", b"\n" + DECOY.encode() + b"\n", 1)),
    ],
    ids=range(10),
)
def test_a_decoy_is_not_in_the_text(body):
    message = parse(HEAD + body)
    assert (message.text, message.links) == (PITCH, [(LINK, PITCH)])


@pytest.mark.parametrize(
    "body",
    [
        multipart("alternative", part("text/plain", f"{PITCH} {LINK}"), HAM_PAGE),
        multipart("alternative", PAGE, HAM),
        multipart("alternative", HAM, part("text/calendar", f"SUMMARY:{PITCH}\nURL:{LINK}")),
        multipart("related", HAM_PAGE, PAGE),
        multipart("alternative", PAGE, part("text/x-a", DECOY), HAM),
        multipart("mixed", part("text/x-a", DECOY), PAGE),
        multipart("mixed", HAM, b"Content-Disposition: attachment\n" + PAGE),
        multipart("mixed", PAGE, b"Content-Disposition: attachment\n" + HAM),
    ],
    ids=range(8),
)
def test_a_pitch_that_only_some_see_is_a_reading_of_its_own(body):
    readings = [text.split() for text in parse(HEAD + body).other_texts]
    assert [*PITCH.split(), LINK] in readings


def test_an_alternative_that_says_the_same_is_no_other_reading():
    plain = part("text/plain", f"Claim cheap\nwatches <{LINK}>")
    assert parse(HEAD + multipart("alternative", plain, PAGE)).other_texts == ()


CONTENTS = {
    "html": f'<p><a href="{LINK}">Claim ch<b>eap</b> watches',
    "svg": f'<?xml version="1.0"?><svg><a href="{LINK}"><text><![CDATA[{PITCH}]]></text></a></svg>',
    "ics": f'BEGIN:VCALENDAR\r\nDESCRIPTION;A="b:c":Claim\\nch\r\n eap {LINK[:15]}\n\t{LINK[15:]}',
    "eml": (HEAD + PAGE).replace(b"\n", b"\r\n"),
    "htm": f'<p><a href="{LINK}">{PITCH}'.encode("utf-16"),
}


@pytest.mark.parametrize("ending", CONTENTS)
@pytest.mark.parametrize(
    "kind", ["application/octet-stream", "image/png; name=a.png", "text/plain; name=a.{}"]
)
def test_an_attachment_is_read_under_any_type(kind, ending):
    body = multipart("mixed", b"\nSee attached", encoded(kind.format(ending), CONTENTS[ending]))
    assert {"claim", "cheap", "url:prize.example.net"} <= tokens(HEAD + body)


@pytest.mark.parametrize("content", [b"%PDF-1.4 <p>cheap", b"\x89PNG\0<p>cheap", b"cheap"])
def test_other_attachments_are_not(content):
    assert parse(HEAD + encoded("application/octet-stream", content)).text == ""


def test_plain_text_that_mentions_a_tag_is_plain():
    assert parse(HEAD + b"\nuse <p> or <script> here").text == "use <p> or <script> here"


LABELS = "utf-16 utf-16be unicode utf-32 cp037 utf-7 iso-2022-kr iso-2022-cn hz-gb-2312 koi8-r"


@pytest.mark.parametrize("label", [*LABELS.split(), "shift_jis", "x-user-defined", "é\0"])
@pytest.mark.parametrize("text", ["1+1 ~{ cheap watches", "\x1b$B cheap watches now", KOREAN])
def test_no_label_garbles_ascii_or_utf_8(text, label):
    assert parse(HEAD + encoded(f"text/plain; charset={label}", text)).text == text


@pytest.mark.parametrize(
    "label", ["utf-8", "utf-16", "iso-2022-jp", "iso-2022-kr", "x-user-defined"]
)
@pytest.mark.parametrize(("text", "charset"), [(KOREAN, "cp949"), ("Win £100 now", "cp1252")])
def test_nor_does_one_that_cannot_be_true_garble_other_text(text, charset, label):
    assert parse(HEAD + part(f"text/plain; charset={label}", text.encode(charset))).text == text


@pytest.mark.parametrize("charset", ["utf-8", "cp949"])
def test_a_meta_tag_in_text_or_in_a_sheet_is_only_text(charset):
    text = f"<meta charset=koi8-r>{KOREAN}"
    assert parse(text.encode(charset)).text == text
    [row] = parse_sheet("a.csv", text.encode(charset), Choices(lines=True)).lines
    assert row.cells == [text]


def test_a_stray_byte_costs_one_character():
    assert parse(HEAD + b"\n\xff" + KOREAN.encode()).text == "\ufffd" + KOREAN


def test_quoted_printable_may_have_raw_bytes():
    content = KOREAN[:4].encode() + b"= \n" + quopri.encodestring(KOREAN[4:].encode())
    fields = "Content-Transfer-Encoding: quoted-printable\n"
    assert parse(HEAD + part("text/plain", content, fields)).text == KOREAN


@pytest.mark.parametrize(("delsp", "text"), [("Yes", "cheap watches"), ("no", "che \nap watches")])
def test_flowed_text(delsp, text):
    body = part(f"text/plain; format=flowed; delsp={delsp}", "che \nap watches")
    assert parse(HEAD + body).text == text


@pytest.mark.parametrize("charset", ["utf-8", "euc-kr"])
def test_a_character_may_span_encoded_words(charset):
    words = (b"=?%s?q?=%02X?=" % (charset.encode(), byte) for byte in KOREAN.encode(charset))
    assert parse(b"To: a@b\nSubject: " + b"\n ".join(words) + b"\n\nx").subject == KOREAN


@pytest.mark.parametrize(
    ("subject", "charset", "label"),
    [
        (KOREAN, "utf-8", "koi8-r"),
        ("Привет", "koi8-r", "koi8-r"),
        ("会議の資料", "iso-2022-jp", "iso-2022-jp"),
        ("会議の資料", "iso-2022-jp", "utf-8"),
    ],
)
def test_raw_subjects(subject, charset, label):
    head = b"From: \xe9 <a@b>\nSubject: " + subject.encode(charset) + b"\n"
    assert parse(head + part(f"text/plain; charset={label}", "x")).subject == subject


@pytest.mark.parametrize(
    "name",
    ["name*0*=utf-8''%EA%B0; name*1*=%80.pdf", 'name="=?utf-8?b?6rCA?=.pdf"', "name=가.pdf"],
)
def test_file_names(name):
    assert parse(HEAD + part(f"application/pdf; {name}", "")).parts[0].filename == "가.pdf"
