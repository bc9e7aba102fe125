import bz2
import gzip
import lzma
import mailbox
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamnb import limits
from spamnb.sources import Item, Skipped, read_path
from spamnb.sources.mailboxes import mbox

FROM = b"From ann@example.org Mon Jan  5 10:00:00 2026\n"
ONE = b"Subject: one\n\nFrom here on\n>From a quote\nend\n"
TWO = b"Subject: two\n\nbye\n"


def mboxrd(*messages, from_line=FROM):
    return b"".join(from_line + re.sub(rb"(?m)^(>*From )", rb">\1", m) + b"\n" for m in messages)


@pytest.fixture
def found(tmp_path):
    """What a file of these bytes gives: a message's data, or the reason for skipping it."""

    def read(content):
        (tmp_path / "box").write_bytes(content)
        results = read_path(str(tmp_path / "box"))
        return [result.data if isinstance(result, Item) else result.reason for result in results]

    return read


def test_messages_are_numbered_from_one(tmp_path):
    path = tmp_path / "box"
    path.write_bytes(mboxrd(ONE, TWO))
    assert list(read_path(str(path))) == [
        Item(f"{path}:1", ONE, folder=str(path), path=str(path)),
        Item(f"{path}:2", TWO, folder=str(path), path=str(path)),
    ]


def test_one_message_with_unquoted_from_lines_keeps_its_path(tmp_path):
    path = tmp_path / "message"
    message = b"Subject: one\n\nFrom 9:00 to noon\nNote: bring cake\n\nFrom Ann\n\nbye\n"
    path.write_bytes(FROM + message)
    assert list(read_path(str(path))) == [Item(str(path), message, path=str(path))]


@pytest.mark.parametrize(
    "from_line",
    [
        b"From - Mon Jan 05 10:00:00 2026\n",
        b"From 1844@xxx Mon Jan 05 10:00:00 +0000 2026\n",
        b'From "a b"@example.org  Mon Jan  5 10:00 KST 2026\n',
        b"From ann@example.org Mon, 5 Jan 2026 10:00:00 +0900\n",
        b"From MAILER-DAEMON\n",
        b"From \r\n",
    ],
)
def test_from_lines(found, from_line):
    assert found(mboxrd(ONE, TWO, from_line=from_line)) == [ONE, TWO]


@pytest.mark.parametrize(
    "resave",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda box: b"\xef\xbb\xbf\n" + box,
        lambda box: box.replace(b"\n", b"\r"),
        lambda box: box.replace(b"\n\n" + FROM, b"\n" + FROM),
    ],
    ids=["gzip", "bzip2", "xz", "bom", "cr", "no blank line"],
)
def test_other_ways_to_save_a_mailbox(found, resave):
    assert found(resave(mboxrd(ONE, TWO))) == [ONE, TWO]


def test_crlf_is_kept(found):
    expected = [message.replace(b"\n", b"\r\n") for message in (ONE, TWO)]
    assert found(mboxrd(ONE, TWO).replace(b"\n", b"\r\n")) == expected


def test_mailbox_written_by_the_standard_library(tmp_path):
    messages = [b"Subject: one\n\nFrom here on\n\n", TWO]
    box = mailbox.mbox(tmp_path / "box")
    for message in messages:
        box.add(message)
    box.close()
    assert [item.data for item in read_path(str(tmp_path / "box"))] == messages


def test_content_length_covers_an_unquoted_mailbox_in_the_body(found):
    body = b">From kept\n\n" + FROM + TWO
    counted = b"Content-Length: %d\n\n%s" % (len(body), body)
    assert found(FROM + counted + b"\n" + FROM + TWO + b"\n" + FROM + counted) == [
        *(counted, TWO, counted)
    ]


@pytest.mark.parametrize("length", [0, 2, 30, 10**6, 10**11])
def test_wrong_content_length_is_ignored(found, length):
    message = b"Content-Length: %d\n\nhello\n" % length
    assert found(mboxrd(message, TWO)) == [message, TWO]


def test_thunderbird_leaves_deleted_messages_in_the_file(found):
    kept = b"X-Mozilla-Status: 0001\nReceived: by mx\nX-Mozilla-Status: 0008\n" + TWO
    deleted = b"X-Mozilla-Status: 0009\nReceived: by mx\n" + TWO
    for from_line in (FROM, b"From - Mon Jan 05 10:00:00 2026\n"):
        assert found(mboxrd(deleted, kept, from_line=from_line)) == ["deleted", kept]


def test_uw_imap_state_is_only_ever_the_first_message(found):
    state = b"Subject: DON'T DELETE THIS MESSAGE -- FOLDER INTERNAL DATA\nX-IMAP: 1 2\n\nstate\n"
    assert found(mboxrd(state, TWO, state)) == ["index or housekeeping", TWO, state]


@pytest.mark.parametrize(
    "forged",
    [
        b"Received: by mx\nX-Mozilla-Status: 0008\n" + TWO,
        b"Received: by mx\nX-IMAP: 1 2\nSubject: FOLDER INTERNAL DATA\n\nbuy\n",
        b"Subject: a\n\nX-Mozilla-Status: 0008\n",
    ],
)
def test_a_sender_cannot_forge_store_headers(found, forged):
    assert found(mboxrd(forged, TWO)) == [forged, TWO]


def test_empty_and_oversized_messages_do_not_end_the_mailbox(found, monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE_BYTES", 2**20)
    fits = b"x" * (2**20 - 1) + b"\n"
    assert found(mboxrd(b"", fits, b"x" + fits, fits * 3, TWO)) == [
        *("empty", fits, "larger than 1 MB", "larger than 1 MB", TWO)
    ]


@pytest.mark.parametrize("count", [2, 3, 50])
def test_a_truncated_archive_gives_its_whole_messages(tmp_path, count):
    path = tmp_path / "box.gz"
    path.write_bytes(gzip.compress(mboxrd(*[TWO] * count), compresslevel=0)[:-12])
    *whole, last = read_path(str(path))
    assert [item.data for item in whole] == [TWO] * (count - 1)
    assert last == Skipped(str(path), "compressed data cut short or damaged", is_fault=True)


@pytest.mark.parametrize(("start", "rest"), [(FROM, ["Item"]), (b"", [])], ids=["mbox", "text"])
def test_a_decompression_bomb_is_skipped_in_bounded_memory(tmp_path, start, rest):
    path = tmp_path / "bomb.gz"
    line = gzip.compress(b"x" * 2**20) * 400
    path.write_bytes(gzip.compress(start) + line + gzip.compress(b"\n" + FROM + TWO))
    script = """if True:
        import sys, tracemalloc
        from spamnb.sources import read_path
        tracemalloc.start()
        print(*(type(found).__name__ for found in read_path(sys.argv[1])))
        print(tracemalloc.get_traced_memory()[1])"""
    output = subprocess.check_output([sys.executable, "-c", script, path], text=True)
    *kinds, peak = output.split()
    assert kinds == ["Skipped", *rest]
    assert int(peak) < 2 * limits.MESSAGE_BYTES


lines = st.sampled_from([FROM, b"From -\n", b">From a\n", b"To: b\n", b"\n", b"\r\n", b"x" * 700])
messages = st.lists(lines | st.binary(max_size=9)).map(lambda parts: b"".join(parts) + b"\n")


@given(st.lists(messages, min_size=1, max_size=5), st.integers(1, 2000))
def test_splitting_undoes_writing_wherever_chunks_end(written, size):
    box = mboxrd(*written)
    chunks = (box[start : start + size] for start in range(0, len(box), size))
    assert [entry.data for entry in mbox.split(chunks)] == written


@given(st.lists(lines | st.integers(0, 99).map(b"Content-Length: %d\n\n".__mod__)))
def test_splitting_drops_only_quoting_and_line_ends(parts):
    box = FROM + b"".join(parts)
    kept = b"".join(entry.from_line + entry.data for entry in mbox.split(iter([box])))
    assert kept.translate(None, b">\r\n") == box.translate(None, b">\r\n")


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
@pytest.mark.parametrize(
    ("name", "count"), [("content-length", 29), ("issue1189", 4), ("simple", 3), ("unmunged", 2)]
)
def test_mimekit_mailboxes(corpus, found, name, count, ending):
    content = (corpus("formats") / "mimekit" / "mbox" / f"{name}.mbox.txt").read_bytes()
    results = found(re.sub(rb"\r?\n", ending, content))
    assert [type(result) for result in results] == [bytes] * count


def test_a_long_run_of_quoted_lines_is_unquoted_throughout(found):
    message = b"Subject: a\n\n" + b"From a\n>From b\nc >From d\n" * 20_000
    assert found(mboxrd(message, TWO)) == [message, TWO]


def test_a_store_field_counts_only_in_the_header():
    status = b"X-Mozilla-Status: 0001\n"
    messages = (
        status + b"\nbody\n",
        b"To: a\r\n" + status,
        b"To: a\r\n\r\n" + status,
        b"\n" + status,
    )
    entries = mbox.split(
        iter([b"".join(b"From - Mon Jan  5 10:00:00 2026\n" + m for m in messages)])
    )
    assert [entry.may_have_status for entry in entries] == [True, True, False, False]
