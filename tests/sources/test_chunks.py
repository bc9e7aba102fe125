import sys
import tracemalloc

import lz4.block
import lz4.frame
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamnb.errors import DataError, LimitError, UnavailableError
from spamnb.sources.chunks import read_chunks
from spamnb.store.packing import zstd

TEXT = b"".join(b"line %d\n" % number for number in range(40_000))


def dovecot_lz4(data):
    starts = range(0, len(data), 2**16)
    blocks = (lz4.block.compress(data[at : at + 2**16], store_size=False) for at in starts)
    return b"Dovecot-LZ4\r*\x9b\xc5\0\1\0\0" + b"".join(len(b).to_bytes(4) + b for b in blocks)


def two_zstd_frames(data):
    return zstd.compress(data[:999]) + zstd.compress(data[999:])


PACKED = [pack(TEXT) for pack in (two_zstd_frames, lz4.frame.compress, dovecot_lz4)]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    path = tmp_path_factory.mktemp("packed") / "file"

    def read(content):
        path.write_bytes(content)
        return read_chunks(str(path))

    return read


@pytest.mark.parametrize("packed", PACKED, ids=["zstd", "lz4", "dovecot"])
def test_a_whole_file_is_read_and_a_short_one_refused(unpacked, packed):
    assert b"".join(unpacked(packed)) == TEXT
    for end in (17, len(packed) // 2, -1):
        with pytest.raises(DataError, match="cut short or damaged"):
            list(unpacked(packed[:end]))


def test_a_frame_that_is_to_be_skipped_may_come_first(unpacked):
    assert b"".join(unpacked(b"P*M\x18\4\0\0\0skip" + PACKED[0])) == TEXT


@pytest.mark.parametrize("packed", PACKED[1:], ids=["lz4", "dovecot"])
def test_without_the_extra_lz4_is_refused_by_name(unpacked, packed, monkeypatch):
    monkeypatch.setitem(sys.modules, "lz4.frame", None)
    with pytest.raises(UnavailableError, match=r"file is compressed with lz4.*pip install lz4"):
        list(unpacked(packed))


@given(st.sampled_from(PACKED), st.integers(4, 60), st.binary(min_size=1, max_size=4))
def test_damage_gives_no_other_error(unpacked, packed, at, noise):
    try:
        assert all(unpacked(packed[:at] + noise + packed[at + len(noise) :]))
    except DataError as error:
        assert "damaged" in str(error)


def test_a_bomb_is_refused_in_bounded_memory(unpacked):
    chunks = unpacked(zstd.compress(bytes(2**24)) * 10_000)
    tracemalloc.start()
    try:
        with pytest.raises(LimitError, match="500 times its size"):
            all(chunks)
        assert tracemalloc.get_traced_memory()[1] < 2**26
    finally:
        tracemalloc.stop()
