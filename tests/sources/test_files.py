import ast
import gzip
import os
import subprocess
import sys

import pytest

from spamnb import limits
from spamnb.errors import NoInputError
from spamnb.sources import Item, Skipped, read_path
from tests.samples import INPUTS

FROM = b"From - Mon Jan  5 10:00:00 2026\n"
MESSAGE = b"Subject: lunch\n\nat noon\n"


def in_new_process(path, input):
    script = """if True:
        import sys
        from spamnb.sources import read_path
        print(ascii([(item.name, item.read()) for item in read_path(sys.argv[1])]))"""
    command = [sys.executable, "-c", script, path]
    return ast.literal_eval(subprocess.check_output(command, input=input).decode())


@pytest.mark.parametrize(
    "content",
    [
        MESSAGE,
        b"From Ann with love\n\nFrom Bob too\n",
        b"12\nmonkeys and more than twelve bytes\n",
        b"BZh is how it begins\n",
        b"Subject: a\0b\n\nNUL bytes are no way past\n",
        "안녕하세요 there".encode("utf-16"),
    ],
)
def test_a_message_or_text_is_read_as_it_is(tmp_path, content):
    path = tmp_path / "file"
    path.write_bytes(content)
    assert list(read_path(str(path))) == [Item(str(path), content, path=str(path))]


@pytest.mark.parametrize("name", ["7.emlx", "renamed"])
def test_emlx_loses_its_count_and_property_list(tmp_path, name):
    path = tmp_path / name
    path.write_bytes(b"%-10d\n%s<?xml version='1.0'?><plist/>" % (len(MESSAGE), MESSAGE))
    assert list(read_path(str(path))) == [Item(str(path), MESSAGE, path=str(path))]


@pytest.mark.parametrize(
    ("content", "reason", "is_fault"),
    [
        (b"", "empty", False),
        (b"\r\n", "empty", False),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "neither mail nor text", True),
        (b"x" * (2**20 + 1), "larger than 1 MB", True),
        (b"\x1f\x8b and then nothing like gzip", "compressed data cut short or damaged", True),
    ],
    ids=["empty", "blank", "image", "large", "damaged"],
)
def test_odd_files_are_skipped(tmp_path, monkeypatch, content, reason, is_fault):
    monkeypatch.setattr(limits, "MESSAGE_BYTES", 2**20)
    path = tmp_path / "file"
    path.write_bytes(content)
    assert list(read_path(str(path))) == [Skipped(str(path), reason, is_fault)]


@pytest.mark.parametrize("name", ["absent", "absent.msf"])
def test_a_missing_path_is_an_error(tmp_path, name):
    with pytest.raises(NoInputError, match=f"{name}: No such file"):
        list(read_path(str(tmp_path / name)))


def test_standard_input_is_one_message_whatever_it_says():
    message = b"X-Mozilla-Status: 0008\n" + MESSAGE + b"\n" + FROM + MESSAGE
    assert in_new_process("-", FROM + message) == [("-", message)]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_mailbox_may_come_through_a_pipe(pack):
    found = in_new_process("/dev/stdin", pack((FROM + MESSAGE + b"\n") * 2))
    assert found == [("/dev/stdin:1", MESSAGE), ("/dev/stdin:2", MESSAGE)]


def test_korean_names_work_in_an_ascii_locale(tmp_path):
    folder = tmp_path / "내 메일"
    folder.mkdir()
    (folder / "첫 편지.eml").write_bytes(MESSAGE)
    (folder / "스팸함").write_bytes(b"Subject: pills\n")
    script = """if True:
        import sys
        from spamnb.sources import Item, Sources, read_path
        found = [*read_path(sys.argv[1]), *Sources(labelled=sys.argv[2:]).read()]
        print(*(len(item.data) for item in found if isinstance(item, Item)))"""
    (tmp_path / "index").write_bytes("ham 내 메일/첫 편지.eml\n".encode())
    ascii_locale = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-c", script, folder, tmp_path / "index"]
    assert subprocess.check_output(command, env=ascii_locale).split() == [b"%d" % len(MESSAGE)] * 2


def test_importing_the_readers_loads_no_heavy_module():
    script = """if True:
        import sys
        before = set(sys.modules)
        import spamnb.sources
        print(*set(sys.modules) - before)"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "spamnb.sources.mailboxes.mbox" in loaded
    assert not {"bz2", "csv", "dataclasses", "email", "gzip", "lzma", "pathlib"} & set(loaded)


@pytest.mark.parametrize("space", [b"\xc2\xa0", b"\xa0", b"\t", b"\xc2\xa0 "])
@pytest.mark.parametrize("count", [1, 3])
def test_a_from_line_may_have_an_odd_space(tmp_path, space, count):
    path = tmp_path / "box"
    path.write_bytes((FROM.replace(b" ", space, count) + MESSAGE + b"\n") * 3)
    assert [item.data for item in read_path(str(path))] == [MESSAGE] * 3


def test_one_no_break_space_loses_no_message():
    path = INPUTS / "nbsp-one-from-line.mbox"
    assert [item.data[:8] for item in read_path(str(path))] == [b"From: p%d" % n for n in range(4)]


@pytest.mark.parametrize("envelope", [b"", FROM])
def test_mail_past_the_limit_is_cut_and_not_skipped(tmp_path, monkeypatch, envelope):
    monkeypatch.setattr(limits, "MESSAGE_BYTES", 2**19)
    message = MESSAGE + b"long\n" * 2**19
    path = tmp_path / "file"
    path.write_bytes(envelope + message + b"\n" + FROM + MESSAGE)
    rest = [MESSAGE] if envelope else []
    assert [item.data for item in read_path(str(path))] == [message[: 2**19 + 1], *rest]
