import mailbox
import os

import pytest

from spamnb.errors import NoInputError
from spamnb.sources import Item, read_path

FROM = b"From - Mon Jan  5 10:00:00 2026\n"


@pytest.fixture
def tree(tmp_path):
    """Write files whose subject is their own path."""

    def write(*names, prefix=b""):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(prefix + f"Subject: {name}\n".encode())

    return write


def subjects(path, **options):
    items = (found for found in read_path(str(path), **options) if isinstance(found, Item))
    return [item.read().decode().removeprefix("Subject: ").strip() for item in items]


def test_files_come_in_name_order_with_the_real_folder(tmp_path, tree):
    tree("mail/b.eml", "mail/a.txt", "mail/c/d.eml", "mail/spam.eml", "mail/.DS_Store")
    (tmp_path / "link").symlink_to("mail")
    items = [found for found in read_path(f"{tmp_path}/link") if isinstance(found, Item)]
    names = ["a.txt", "b.eml", "c/d.eml", "spam.eml"]
    assert [item.name for item in items] == [f"{tmp_path}/link/{name}" for name in names]
    assert {item.folder for item in items} == {str(tmp_path / "mail")}


@pytest.mark.parametrize(
    "name",
    [
        *("Junk", "Junk-1", "spam/1.eml", "Spam.mbox/mbox", "junk.mbox.gz", "INBOX.Spam/cur/1"),
        *("Trash", "Deleted Messages.mbox/mbox", "Sent", "Drafts", "[Gmail].sbd/Spam", ".Junk/1"),
        *("스팸 편지함", "&wqTTONVo-", "Inbox.sbd/Junk"),
    ],
)
def test_junk_and_trash_inside_a_folder_are_read_only_when_named(tmp_path, tree, name):
    tree("Inbox", name)
    assert subjects(tmp_path) == ["Inbox"]
    assert subjects(tmp_path / name) == [name]


def test_junk_is_read_when_it_cannot_become_ham(tmp_path, tree):
    tree("all/Inbox", "all/Junk", "all/Trash", "spam/2025/spam.mbox")
    assert subjects(tmp_path / "all", with_junk=True) == ["all/Inbox", "all/Junk"]
    assert subjects(tmp_path / "spam") == ["spam/2025/spam.mbox"]


def test_thunderbird_profile(tmp_path, tree):
    mailboxes = ["Mail/Local/Inbox", "Mail/Local/dovecot", "Mail/Local/subscriptions"]
    tree(*mailboxes, "Mail/Local/Junk", prefix=FROM)
    tree("prefs.js", "logins.json", "Mail/Local/Inbox.msf", "Mail/Local/msgFilterRules.dat")
    assert subjects(tmp_path) == mailboxes
    assert subjects(tmp_path / "Mail/Local/Inbox.msf") == []


def test_mh_is_read_in_number_order(tmp_path):
    folder = mailbox.MH(tmp_path / "inbox")
    for number in range(12):
        folder.add(b"Subject: %d\n" % number)
    folder.set_sequences({"unseen": [1, 2]})
    (tmp_path / "inbox" / "1").rename(tmp_path / "inbox" / ",1")
    assert subjects(tmp_path / "inbox") == [str(number) for number in range(1, 12)]


def test_apple_mail(tmp_path, tree):
    data = "Work.mbox/0A1B/Data"
    tree(
        "Work.mbox/Info.plist", f"{data}/Attachments/9/2/notes.txt", f"{data}/Messages/9.2.emlxpart"
    )
    for name in ("10.emlx", "9.partial.emlx"):
        (tmp_path / data / "Messages" / name).write_text(f"{len(name)}\n{name}<?xml?>")
    assert subjects(tmp_path / "Work.mbox") == ["9.partial.emlx", "10.emlx"]
    tree("Export.mbox/mbox", "Export.mbox/table_of_contents", prefix=FROM)
    assert subjects(tmp_path / "Export.mbox") == ["Export.mbox/mbox"]


def test_pipes_loops_and_broken_links_do_not_end_a_folder(tmp_path, tree):
    tree("z.eml")
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to(".")
    (tmp_path / "broken").symlink_to("absent")
    *skipped, last = read_path(str(tmp_path))
    assert [(os.path.basename(found.name), found.is_fault) for found in skipped] == [
        *(("broken", True), ("pipe", True))
    ]
    assert last.data == b"Subject: z.eml\n"


def test_a_forbidden_path_is_an_error_only_when_named(tmp_path, tree, monkeypatch):
    tree("a.eml", "b/1.eml", "c.eml")
    forbidden = [str(tmp_path / "a.eml"), str(tmp_path / "b")]

    # File modes do not bind root, which runs the tests in a container.
    def refusing(function):
        def call(path, *arguments, **options):
            if path in forbidden:
                raise PermissionError(13, "Permission denied", path)
            return function(path, *arguments, **options)

        return call

    monkeypatch.setattr("builtins.open", refusing(open))
    monkeypatch.setattr(os, "listdir", refusing(os.listdir))
    *skipped, last = read_path(str(tmp_path))
    assert [found.name for found in skipped if found.is_fault] == forbidden
    assert last.data == b"Subject: c.eml\n"
    for path in forbidden:
        with pytest.raises(NoInputError, match="Permission denied"):
            list(read_path(path))
