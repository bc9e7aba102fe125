import pytest

from spamnb.mail.identity import identity, split

MAIL = b"From: a@example.com\nSubject: Plans\n\nHello\nFrom here on\n"


def of(raw):
    return identity(*split(raw))


@pytest.mark.parametrize(
    "copy",
    [
        MAIL.replace(b"\n", b"\r\n"),
        MAIL.replace(b"\n", b"\r"),
        MAIL + b"\n",
        b"\xef\xbb\xbf" + MAIL,
        b"From a@example.com Mon Jan  5 10:00:00 2026\n" + MAIL.replace(b"\nFrom ", b"\n>From "),
        b"X-Spam-Status: Yes,\n\tscore=9\nX-Bogosity: Spam\n" + MAIL,
        MAIL.replace(b"\n\n", b"\nStatus: RO\nX-Keywords: $Junk\nContent-Length: 19\n\n"),
    ],
)
def test_copies_are_the_same_message(copy):
    assert of(copy) == of(MAIL)


@pytest.mark.parametrize("other", [b"To: b@example.com\n" + MAIL, MAIL.replace(b"Hello", b"Hullo")])
def test_other_messages_are_not(other):
    assert of(other) != of(MAIL)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_a_text_is_the_same_however_it_was_saved(encoding):
    text = "내일 회의는 세 시에 시작합니다.\n자료를 준비해 주세요.\n"
    assert of(text.replace("\n", "\r\n").encode(encoding)) == of(text.encode())


def test_even_a_message_with_only_a_subject_sheds_verdict_fields():
    assert of(b"X-Spam-Flag: YES\nSubject: Hi\nStatus: RO\n\ntext") == of(b"Subject: Hi\n\ntext")


# Ledgers hold these hashes, as version 1.0.1 made them. Never change one.
KOREAN = "내일 회의는 세 시에 시작합니다.\n자료를 준비해 주세요.\n"
PINNED = {
    "mail": (MAIL, "325a5db25c33d3ee395cd27365804988"),
    "usual mail": (b"Message-ID: <1>\nTo: a@b\n\n\xb0\xa1\n", "bd91389600f558b633aea24b94fdc00b"),
    "no empty line": (b"To: a@b\nHello\n", "6e9efec5698f7b3e0c6e8f50cd3d833a"),
    "stray line": (b"To: a@b\nstray\nContent-Type: a/b\n\nx", "e86b6415a085262dda3e37223e1426df"),
    "spaced colon": (b"To: a@b\nSubject : x\n\ny", "a33424df231533340190bd35f6916068"),
    "spaced colon first": (b"Subject : x\nTo: a@b\n\ny", "6697a4aa8ed29d8e473221e7e3dd8713"),
    "bare CR": (b"To: a@b\rX-Spamnb-Status: ham\n\nx", "1f99fc9fbc023ab31bfbb2b598219355"),
    "ASCII text": (b"Subject: gas\r\nvolumes are up\r\n", "ee93c1b8c0e85a59435065dba7bf544b"),
    "UTF-8": (KOREAN.encode(), "036819751af96ce25b0af48d6041d25b"),
    "UTF-16": (("\ufeff" + KOREAN).encode("utf-16-be"), "036819751af96ce25b0af48d6041d25b"),
    "cp949": (KOREAN.encode("cp949"), "036819751af96ce25b0af48d6041d25b"),
    "one word of cp949": ("주식".encode("cp949"), "d9d384ffc9661b131752bdc78f3c8c86"),
    "cp1252": ("Win £100, it’s free".encode("cp1252"), "d390e045407ba8a15ccc1b7063947a70"),
    "cp1250": ("proszę o odpowiedź".encode("cp1250"), "e177e8be3a12b5dfe68c687bd0672a2e"),
    "cp1251": ("Выгодный кредит".encode("cp1251"), "5df2ac74a5d1958aa8b29dd3e7d86605"),
    "Shift JIS": ("本日の会議です".encode("cp932"), "bf6721928ddc472ed8a1d35a158f9585"),
    "GBK": ("本公司代开发票".encode("gbk"), "b79fe6a0f50058b67b2fe38263c11d64"),
    "ISO-2022-JP": ("会議".encode("iso-2022-jp"), "cbdaa2e6cca7a8dce203837f62554a57"),
    "a stray byte": (KOREAN.encode() + b"\xa0", "27bb87d41a7f4aaded65531089c3eed7"),
    "a meta tag": ("<meta charset=koi8-r>é".encode(), "d9555279754f45bc92ec9f050fdfe6fc"),
    "long": (KOREAN.encode("cp949") * 900, "43de163f97aa986d4bdeb7a82b432599"),
}
SHED = """status content-length lines x-status x-keywords x-label x-uid x-imap x-mozilla-
    x-account-key x-evolution x-gmail-labels x-gm-thrid x-tuid x-offlineimap x-getmail- x-apple-
    x-kmail- x-spam x-bogosity x-rspamd x-barracuda x-crm114 x-dspam x-virus x-amavis
    x-microsoft-antispam x-forefront-antispam x-ms-exchange-organization x-ms-exchange-antispam
    x-spamnb-status"""
KEPT = """received return-path delivered-to date message-id authentication-results
    received-spf dkim-signature arc-seal list-id x-mailer x-original-to x-priority
    x-originating-ip x-ms-exchange-crosstenant-id x-gm-message-state x-proofpoint-spam-details
    x-mailscanner x-folder x-uuid content-language sender"""


@pytest.mark.parametrize("name", PINNED)
def test_identities_never_change(name):
    raw, expected = PINNED[name]
    assert of(raw).hex() == expected


@pytest.mark.parametrize("name", SHED.split())
def test_the_fields_that_do_not_count(name):
    for spelled in (name, name.upper() + "-more"):
        assert of(spelled.encode() + b": x\n y\n" + MAIL).hex() == PINNED["mail"][1]


def test_the_fields_that_do():
    fields = "".join(f"{name}: x\n" for name in KEPT.split()).encode()
    assert of(fields + MAIL).hex() == "20cf83e8222c86cf75e3e0d8b096b7d2"


def test_a_row_of_a_sheet_is_never_mail():
    assert identity(*split(MAIL, is_text=True)).hex() == "9a47f15993626346e508b596fdadc798"


def test_a_meta_tag_does_not_make_two_texts_one():
    assert of(b"<meta charset=iso-2022-kr>\xa0one") != of(b"<meta charset=iso-2022-kr>\xa0two")


def test_a_text_that_has_been_through_the_filter_is_the_same():
    assert of(b"X-Spamnb-Status: ham\nSee you at ten") == of(b"See you at ten")
