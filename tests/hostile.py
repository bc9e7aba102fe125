"""Messages built to exhaust a parser, by name."""

HEAD = b"From: a@example.com\nSubject: test\n"
HTML = HEAD + b"Content-Type: text/html\n\n"
MULTIPART = HEAD + b"Content-Type: multipart/mixed; boundary=b\n\n"


def nested_multiparts(depth):
    opening = b"".join(
        b"Content-Type: multipart/mixed; boundary=b%d.\n\n--b%d.\n" % (n, n) for n in range(depth)
    )
    closing = b"".join(b"\n--b%d.--\n" % n for n in reversed(range(depth)))
    return HEAD + opening + b"\ninnermost" + closing


def numbered(template, count):
    return b"".join(template % n for n in range(count))


# Past a limit, and so judged in part.
OVERRUN = {
    "nested multiparts": lambda: nested_multiparts(5_000),
    "nested messages": lambda: HEAD + b"Content-Type: message/rfc822\n\n" * 5_000 + b"text",
    "nested messages around bulk": lambda: (
        HEAD + b"Content-Type: message/rfc822\n\n" * 200 + b"\n" + b"x" * 30_000_000
    ),
    "large page": lambda: HTML + b"<style>" + numbered(b".c%d{color:red}", 10**6) + b"</style>x",
    "style sheet": lambda: HTML + b"<style>" + b"@a{" * 500_000 + b"</style>text",
    "style rules": lambda: HTML + b"<style>" + numbered(b".c%d{color:red}", 10**5) + b"</style>x",
    "nested tags": lambda: HTML + b"<div>" * 400_000,
    "long line": lambda: HEAD + b"\n" + b"x" * 100_000_000,
    "many headers": lambda: HEAD + numbered(b"X-Field-%d: value\n", 200_000) + b"\nbody\n",
    "many parts": lambda: MULTIPART + b"--b\n\nx\n" * 500_000,
    "many near boundaries": lambda: MULTIPART + b"--b\n\n" + b"--bb\n" * 10_000_000,
    "many nested parts": lambda: MULTIPART + (b"--b\n" + nested_multiparts(49)) * 5_000,
    "many pages": lambda: MULTIPART + numbered(b"--b\nContent-Type: text/html\n\n<p>%d\n", 10**5),
    "encoded messages": lambda: (
        HEAD
        + b"Content-Type: message/rfc822\nContent-Transfer-Encoding: quoted-printable\n\n" * 200
        + b"x" * 30_000_000
    ),
    "many attributes": lambda: HTML + b"<p " + numbered(b"a%d ", 400_000) + b">",
    "deep nesting around bulk": lambda: nested_multiparts(200).replace(
        b"innermost", b"x" * 6 * 10**7
    ),
}

# Within the limits, and so they must get a verdict.
SCORED = {
    "many lines": lambda: MULTIPART + b"--b\n" + b"a:b\n" * 10_000_000,
    "many parameters": lambda: HEAD + b"Content-Type: a/b" + b';(a*0="' * 1_000_000 + b"\n\nx",
    "many charsets": lambda: HEAD + (b"To: " + b"=?a?q?=E9?==?b?q?=E9?=" * 500 + b"\n") * 3_000,
    "reopened formatting": lambda: (
        HTML + b"<p>" + numbered(b"<b id=%d>", 12_000) + b"<p>x" * 12_000
    ),
    "nested links": lambda: HTML + b"<span href=x>" * 7_000 + b"y " * 1_000_000,
    "overlapping tags": lambda: HTML + b"<a/x=" * 24_000 + b"y" * 3_000_000,
    "selected options": lambda: HTML + b"<select>" + b"<option selected>x" * 24_000,
    "reopened attributes": lambda: HTML + b"<p><b " + numbered(b"a%d ", 6_000) + b"><p>x" * 1_900,
    "long number in CSS": lambda: HTML + b'<p style="a:\\61;width:' + b"1" * 5_000 + b'">x',
    "deep tags": lambda: HTML + b"<div>" * 24_000,
    "one word": lambda: HEAD + b"\n" + b"x" * 60_000_000,
    "subject of a text": lambda: b"Subject: " + "é.".encode() * 20_000_000,
    "one header line": lambda: HEAD + b"To: " + b"a" * 30_000_000 + b"\n\nbody\n",
    "encoded words": lambda: b"From: a@example.com\nSubject: " + b"=?" * 1_000_000 + b"\n\nbody\n",
    "distinct words": lambda: HEAD + b"\n" + numbered(b"w%xw ", 2_000_000),
    "empty lines": lambda: b"\xe9" + b"\n" * 60_000_000 + b"text",
    "damaged base64": lambda: HEAD + b"Content-Transfer-Encoding: base64\n\n" + b"QQ=!" * 10**7,
    "combining marks": lambda: ("a" + "\u0301\u0323" * 100_000).encode(),
    "look-alikes": lambda: ("p\u0430y " * 100_000).encode(),
    "legacy bytes": lambda: HEAD + b"\n" + b"\xb0\xa1" * 25_000_000,
    "folded verdict": lambda: HEAD + b"X-Spamnb-Status: ham\n" + b" more\n" * 5_000_000 + b"\nbody",
    "header look-alike": lambda: HEAD + b"stray line\n" + b"content-type:" * 1_000_000,
}
