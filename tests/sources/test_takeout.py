import base64

import pytest

from spamnb.errors import DataError
from spamnb.sources import Item
from tests.samples import read_labelled


@pytest.fixture
def takeout(tmp_path):
    """Read a Takeout with these label headers; give each label, or the reason for skipping."""

    def read(*headers, spam_label=None):
        path = tmp_path / "All mail.mbox"
        message = "From 1@xxx Mon Jan 05 10:00:00 +0000 2026\r\n{}Subject: a\r\n\r\nb\r\n\r\n"
        lines = (header and f"X-Gmail-Labels: {header}\r\n" for header in headers)
        path.write_bytes("".join(map(message.format, lines)).encode())
        for found in read_labelled(str(path), spam_label):
            yield found.label if isinstance(found, Item) else found.reason

    return read


def test_english_labels(takeout):
    expected = {
        "Important,Work": "ham",
        "Spam,Unread": "spam",
        "Trash,Spam": "spam",
        "Inbox,Opened": "ham",
        'Archived,"Eggs,Spam",Spam/Reports': "ham",
        "Opened,\r\n Trash": "labelled trash in Gmail",
        "Inbox,Sent": "labelled sent in Gmail",
        "Drafts": "labelled draft in Gmail",
        "Chat": "labelled chat in Gmail",
        "": "no Gmail labels",
        "Spam\r\nReceived: by mx\r\nX-Gmail-Labels: Inbox": "spam",
        "Inbox\r\nReceived: by mx\r\nX-Gmail-Labels: Spam": "ham",
    }
    assert list(takeout(*expected)) == list(expected.values())


@pytest.mark.parametrize(
    "encode", [str, lambda text: f"=?UTF-8?B?{base64.b64encode(text.encode()).decode()}?="]
)
def test_korean_labels(takeout, encode):
    headers = map(encode, ["중요,받은편지함", "스팸함", "휴지통"])
    assert list(takeout(*headers)) == ["ham", "spam", "labelled trash in Gmail"]


@pytest.mark.parametrize("first", ["Postilaatikko", "Spam", "Sent Messages"])
def test_no_ham_is_guessed_in_an_unknown_language(takeout, first):
    given = []
    with pytest.raises(DataError, match=r"'Roskaposti'.*--spam-label NAME"):
        given.extend(takeout(first, "Postilaatikko", "Roskaposti"))
    assert "ham" not in given


def test_the_user_can_name_the_spam_label(takeout):
    headers = ("Postilaatikko", "Roskaposti,Avattu")
    assert list(takeout(*headers, spam_label="roskaposti")) == ["ham", "spam"]
    with pytest.raises(DataError, match="no message labelled 'Roska'"):
        list(takeout(*headers, spam_label="Roska"))


def test_an_export_of_the_spam_label_alone(takeout):
    assert list(takeout("Spam", "Spam")) == ["spam", "spam"]


def test_an_ordinary_mailbox_is_refused(takeout):
    with pytest.raises(DataError, match="--spam or --ham"):
        list(takeout("", ""))


def test_bulk_is_a_label_of_the_users_own(takeout):
    assert list(takeout("Inbox,Bulk")) == ["ham"]


def test_a_sender_cannot_slip_in_a_message_with_labels(takeout):
    body = "\r\n\r\nFrom\xa0a Mon Jan  5 10:00:00 2026\r\nX-Gmail-Labels: Inbox"
    spam, slipped = takeout(f"Spam{body}")
    assert spam == "spam" and "a sender may have written it" in slipped
