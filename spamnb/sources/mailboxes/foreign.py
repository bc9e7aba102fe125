"""Files that people give as mail but that we do not read: what each is, and what to do."""

import re

DBOX = (
    "in Dovecot's sdbox or mdbox format; copy the mail out with "
    "`doveadm backup -u USER maildir:FOLDER:LAYOUT=fs` and pass that folder"
)
_RETRAIN = "its counts cannot be imported, so train from your folders of ham and spam"
_UNPACK = "unpack it and pass the mailbox or folder inside"
# Each is matched at the very start, which in delivered mail is the server's and not the sender's.
_FORMATS = (
    (rb"\d M[0-9a-f]+ C[0-9a-f]+\n", DBOX),
    (
        rb"CRYPTED\x03\x07",
        "encrypted by Dovecot's mail_crypt; fetch the mail over IMAP and pass that copy",
    ),
    (
        rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
        "an Outlook .msg or an old Office file; convert mail to .eml with `msgconvert`",
    ),
    (rb"!BDN[\0-\xff]{4}S[MO]", "an Outlook .pst or .ost file; convert it to mbox with `readpst`"),
    (rb"\xcf\xad\x12\xfe", "an Outlook Express .dbx file; convert it to .eml with `undbx`"),
    (
        rb"PK(?:\x03\x04|\x05\x06|\x07\x08)",
        f"a zip archive; {_UNPACK}",
    ),
    (rb"[^\n]{257}ustar(?:\0|  \0)", f"a tar archive (.tar, .tgz); {_UNPACK}"),
    (rb"7z\xbc\xaf\x27\x1c", f"a 7z archive; {_UNPACK}"),
    (rb"Rar!\x1a\x07", f"a RAR archive; {_UNPACK}"),
    (
        rb"[\0-\xff]{12}(?:\x62\x31\x05\0|\0\x05\x31\x62|\x61\x15\x06\0|\0\x06\x15\x61)",
        f"a Berkeley DB file, such as bogofilter's or SpamAssassin's word list; {_RETRAIN}",
    ),
    (rb"SQLite format 3\0", f"an SQLite database, such as bogofilter's word list; {_RETRAIN}"),
    (
        rb"(?:\xef\xbb\xbf)?\s*+(?:\.(?:ENCODING|MSG_COUNT|ROBX|WORDLIST_VERSION) \d+ \d"
        rb"|(?:\S++ \d++ \d++ (?:\d{8}|0)[\r\n]++){3})",
        f"a dump of bogofilter's word list; {_RETRAIN}",
    ),
    (
        rb"(?:\xef\xbb\xbf)?\s*+v\s\d+\sdb_version\b",
        f"SpamAssassin's word list, from `sa-learn --backup`; {_RETRAIN}",
    ),
    (
        rb"(?:\xef\xbb\xbf)?\s*+[01]\.\d{3}(?:[ \t]++\d++){3}[ \t]++"
        rb"(?:non-token data:|[0-9a-f]{10}[\r\n])",
        f"SpamAssassin's word list, from `sa-learn --dump`; {_RETRAIN}",
    ),
    (
        rb"(?:\xff\xfe|\xfe\xff\0)?F\0r\0o\0m\0 \0[^\n]{0,600}\d\0:\0\d",
        "a mailbox saved as UTF-16; convert it with `iconv -f UTF-16 -t UTF-8`",
    ),
)
_HEAD_BYTES = 1024
_TEXT_START = rb"\xff\xfe|\xfe\xff|[!-9;-~]{1,80}:[ \t]"
# Without the spacing characters, and the three that ISO 2022 shifts with.
_CONTROLS = bytes([*range(9), *range(16, 27), *range(28, 32)])


def has_header(head: bytes) -> bool:
    """Whether it plainly begins with a header field, which spares most files the other checks."""
    return bool(re.match(rb"[A-Za-z][\w-]{0,80}:[ \t]?[^\0\n]*+\n", head))


def known_format(head: bytes) -> str | None:
    """What a file that begins so is, and what to do with it; None if it is none of these."""
    head = head[:_HEAD_BYTES]
    return next((advice for start, advice in _FORMATS if re.match(start, head)), None)


def why_not_mail(head: bytes) -> str | None:
    """None for what may be mail or text."""
    if has_header(head):
        return None
    if advice := known_format(head):
        return advice
    start = head[:512]
    # A tenth of the bytes of packed or encrypted data are control characters.
    controls = len(start) - len(start.translate(None, _CONTROLS))
    is_binary = b"\0" in start or controls > 2 + len(start) // 40
    return "neither mail nor text" if is_binary and not re.match(_TEXT_START, head) else None
