import gzip
import mailbox
import os

import pytest

from spamnb import limits
from spamnb.errors import LimitError, NoInputError
from spamnb.sources import Item, read_path


@pytest.fixture
def maildir(tmp_path):
    path = tmp_path / "Maildir"
    mailbox.Maildir(path).add_folder("Junk").add(b"junk")
    for name in ("new/2.b", "cur/1.a,S=2:2,RS", "cur/3.c:2,F", "cur/4.d:2,ST", "tmp/5.e"):
        (path / name).write_text(name[4:7])
    for name in ("dovecot-uidlist", "dovecot.index.log", "subscriptions", "cur/.DS_Store"):
        (path / name).write_text("housekeeping")
    return path


def items(*paths):
    return [found for path in paths for found in read_path(str(path)) if isinstance(found, Item)]


def test_only_cur_and_new_are_read_and_only_when_needed(maildir):
    listed = items(maildir)
    assert {(item.data, item.folder) for item in listed} == {(None, str(maildir))}
    assert [item.read() for item in listed] == [b"1.a", b"2.b", b"3.c"]
    assert [item.read() for item in items(maildir / ".Junk")] == [b"junk"]
    assert not any(getattr(found, "is_fault", False) for found in read_path(str(maildir)))


def test_a_glob_of_its_parts_equals_the_maildir(maildir):
    parts = (path for path in maildir.iterdir() if not path.name.startswith("."))
    assert sorted(items(*parts)) == sorted(items(maildir))


def test_messages_carry_their_flags_and_their_arrival(maildir):
    (maildir / "dovecot-keywords").write_text("0 NonJunk\n1 $Junk\n2 Work\n")
    (maildir / "cur/3.c:2,F").rename(maildir / "cur/3.c:2,Fac")
    os.utime(maildir / "new/2.b", (0, 1000))
    found = items(maildir)
    assert [(it.is_read, it.keywords) for it in found] == [(True, ""), (False, ""), (False, "ham")]
    assert found[1].arrived == 1000


def test_a_handle_follows_the_name_and_not_the_flags(maildir):
    before = [item.handle for item in items(maildir)]
    (maildir / "new/2.b").rename(maildir / "cur/2.b,U=7:2,S")
    assert [item.handle for item in items(maildir)] == before
    (maildir / "new/3.c").write_text("another of that name")
    assert len({item.handle for item in items(maildir)}) == 4


def test_a_message_is_found_after_each_rename(maildir):
    item = items(maildir)[1]
    (maildir / "new/2.b").rename(maildir / "cur/2.b:2,")
    assert item.read() == b"2.b"
    (maildir / "cur/2.b:2,").rename(maildir / "cur/2.b:2,S")
    assert item.read() == b"2.b"
    (maildir / "cur/2.b:2,S").unlink()
    with pytest.raises(NoInputError, match=r"2\.b"):
        item.read()


def test_files_may_move_while_they_are_listed(maildir):
    listing = read_path(str(maildir))
    next(listing)
    (maildir / "new/2.b").rename(maildir / "cur/2.b:2,S")
    (maildir / "cur/3.c:2,F").unlink()
    assert [found.read() for found in listing if isinstance(found, Item)] == [b"1.a", b"2.b"]


def test_sizes(maildir, monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE_BYTES", 2**20)
    (maildir / "new/6").write_bytes(b"")
    (maildir / "new/7").write_bytes(b"x" * 2**21)
    (maildir / "new/8").write_bytes(gzip.compress(b"x" * 2**21))
    (maildir / "new/9").write_bytes(gzip.compress(b"packed by Dovecot"))
    *_, empty, large, bomb, packed = read_path(str(maildir))
    assert empty.reason == "empty"
    assert packed.read() == b"packed by Dovecot"
    for item in (large, bomb):
        with pytest.raises(LimitError, match="larger than 1 MB"):
            item.read()
