"""What is not mail is named, and never learned."""

import gzip
import io
import re
import sqlite3
import subprocess
import tarfile
import zipfile
import zlib

import pytest

from spamnb.errors import DataError
from spamnb.sources import Item, read_path
from tests.samples import read_labelled
from tests.serve.running import HAM, SPAM

FROM = b"From a@example.org Mon Jan  5 10:00:00 2026\n"


def tarred():
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        member = tarfile.TarInfo("Re: lunch.eml")
        member.size = len(HAM)
        archive.addfile(member, io.BytesIO(HAM))
    return packed.getvalue()


def zipped():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("lunch.eml", HAM)
    return packed.getvalue()


def database():
    connection = sqlite3.connect(":memory:")
    connection.execute("create table bogofilter (key blob primary key, value blob)")
    return connection.serialize()


FORMATS = [
    (tarred(), "tar archive.*unpack"),
    (gzip.compress(tarred()), "tar archive.*unpack"),
    (zipped(), "zip archive.*unpack"),
    (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), r"Outlook \.msg.*msgconvert"),
    (b"!BDN\x01\x02\x03\x04SM\x17\0" + bytes(600), r"Outlook \.pst.*readpst"),
    (database(), "word list.*train from your folders"),
    (b"$100 3 0 20260105\r\n$5 1 0 20260105\r\n$50 1 2 20260105\r\n", "bogofilter.*train from"),
    (b"v\t3\tdb_version # first\nv\t20\tnum_spam\n", "sa-learn.*train from your folders"),
    (b"0.000     0     3     0  non-token data: bayes db version\n", "sa-learn --dump.*train"),
    (b"0.987     4     0 1767225600  0a1b2c3d4e\r\n", "sa-learn --dump.*train"),
    ((FROM + HAM).decode().encode("utf-16"), "UTF-16.*iconv"),
]


def refusals(folder, content):
    """Why it is not read when named, in a folder, and in a Maildir."""
    (folder / "cur").mkdir()
    (folder / "plain").mkdir()
    for path in (folder / "cur/1:2,S", folder / "plain/file"):
        path.write_bytes(content)
    [named], [met] = read_path(str(folder / "plain/file")), read_path(str(folder / "plain"))
    assert named.is_fault and met.is_fault
    with pytest.raises(DataError) as error:
        Item.read(*read_path(str(folder)))
    return named.reason, met.reason, str(error.value)


@pytest.mark.parametrize(("content", "advice"), FORMATS, ids=range(len(FORMATS)))
def test_the_format_is_named_with_what_to_do(tmp_path, content, advice):
    assert all(re.search(advice, reason) for reason in refusals(tmp_path, content))
    with pytest.raises(DataError, match=advice):
        list(read_labelled(str(tmp_path / "plain/file")))


def test_packed_data_with_no_magic_is_not_taken_for_text(tmp_path):
    content = zlib.compress(SPAM, wbits=-15).replace(b"\0", b"")
    assert all("neither mail nor text" in reason for reason in refusals(tmp_path, content))


def test_bogofilters_own_files_are_refused(tmp_path, program, spamnb):
    subprocess.run([program("bogofilter"), "-C", "-d", tmp_path, "-s"], input=SPAM, check=True)
    words = tmp_path / "wordlist.db"
    dump = subprocess.check_output([program("bogoutil"), "-d", words])
    for path, input in ((words, b""), ("-", dump)):
        done = spamnb("update", "--spam", path, input=input, status=65)
        assert b"train from your folders" in b" ".join(done.stderr.split())


def test_a_sender_cannot_make_mail_look_foreign(tmp_path):
    content = b"Subject: a\n\n".ljust(257, b"\1") + b"ustar\0\n" + FROM + HAM
    (path := tmp_path / "file").write_bytes(content)
    assert list(read_path(str(path))) == [Item(str(path), content, path=str(path))]


def test_a_title_above_a_mailbox_does_not_make_it_one_message(tmp_path):
    (path := tmp_path / "file").write_bytes(b"Saved mail\n\n" + (FROM + HAM + b"\n") * 2)
    [found] = read_path(str(path))
    assert found.is_fault and "first line is not a From line" in found.reason
