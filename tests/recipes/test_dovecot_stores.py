"""Mail as Dovecot itself stores it."""

import pytest

from spamnb.sources import Item, Skipped, read_path
from tests.serve.running import HAM, KOREAN_SPAM

# The second fills several of Dovecot's lz4 blocks.
MESSAGES = [KOREAN_SPAM, HAM + b"".join(b"line %d\n" % number for number in range(30_000))]


@pytest.fixture
def store(home, program):
    def deliver(form, compression):
        (settings := home.path / "dovecot.conf").write_text(
            f"base_dir = {home.path}/run\nlog_path = /dev/stderr\nstats_writer_socket_path =\n"
            "ssl = no\nhostname = example.org\npostmaster_address = postmaster@example.org\n"
            f"mail_location = {form}:{home.path}/store\nmail_plugins = zlib\n"
            f"plugin {{\n  zlib_save = {compression}\n}}\n"
        )
        for message in MESSAGES:
            home.run(program("/usr/lib/dovecot/dovecot-lda"), "-c", settings, input=message)
        return home.path / "store"

    return deliver


@pytest.mark.parametrize("compression", ["zstd", "lz4", "gz", "bz2"])
def test_a_compressed_maildir_is_read(store, compression):
    maildir = store("maildir", compression)
    assert not {file.read_bytes() for file in maildir.glob("new/*")} & set(MESSAGES)
    assert sorted(map(Item.read, read_path(str(maildir)))) == sorted(MESSAGES)


@pytest.mark.parametrize("form", ["sdbox", "mdbox"])
def test_dbox_is_refused_and_the_advice_works(home, store, program, form):
    found = list(read_path(str(store(form, ""))))
    assert all(isinstance(each, Skipped) for each in found)
    assert any(each.is_fault and "doveadm backup" in each.reason for each in found)
    copy = home.path / "copy"
    home.run(
        program("doveadm"), "-c", home.path / "dovecot.conf", "backup", f"maildir:{copy}:LAYOUT=fs"
    )
    assert sorted(map(Item.read, read_path(str(copy)))) == sorted(MESSAGES)
