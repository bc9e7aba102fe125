"""The bytes of a file or pipe, decompressed, a piece at a time."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from spamnb.errors import (
    DataError,
    LimitError,
    NoInputError,
    SpamnbError,
    missing_extra,
)
from spamnb.safe_open import opener

_CHUNK_BYTES = 2**18
_DOVECOT_LZ4 = b"Dovecot-LZ4\r*\x9b\xc5"
_BZIP2 = [b"BZh%d%s" % (n, block) for n in range(1, 10) for block in (b"1AY&SY", b"\x17rE8P\x90")]
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
# The module that reads a file, by how the file begins.
_MODULES = {
    (b"\x1f\x8b",): "gzip",
    (*_BZIP2,): "bz2",
    (b"\xfd7zXZ\0",): "lzma",
    # The second is how pzstd begins.
    (b"(\xb5/\xfd", b"P*M\x18"): _ZSTD,
    (b'\x04"M\x18', _DOVECOT_LZ4): "lz4.frame",
}
# Dovecot reads no larger block either.
_LZ4_BLOCK_BYTES = 2**20
# Mail shrinks about tenfold. A file that unpacks to this much, at this ratio, is a bomb.
_BOMB_BYTES = 2**30
_BOMB_RATIO = 500


def read_chunks(path: str) -> Iterator[bytes]:
    """Read `path`, or standard input for "-". Only the last chunk is short, and none is empty."""
    name = 0 if path == "-" else path
    with reading(path), open(name, "rb", closefd=path != "-", opener=opener) as file:
        start = file.peek(len(_DOVECOT_LZ4))
        for magic, module in _MODULES.items():
            if start.startswith(magic):
                yield from _unpacked_chunks(_pieces(file, module, path), file, path)
                return
        yield from iter(lambda: file.read(_CHUNK_BYTES), b"")


@contextmanager
def reading(path: str) -> Iterator[None]:
    """Turn a failure to read a file or folder, or one inside it, into a sentence."""
    try:
        yield
    except OSError as error:
        raise NoInputError(
            f"Cannot read {error.filename or path}: {error.strerror}; "
            "check the path and its permissions."
        ) from error


def _pieces(file: io.BufferedReader, module: str, path: str) -> Iterator[bytes]:
    try:
        library = import_module(module)
    except ModuleNotFoundError as error:
        if module != "lz4.frame":
            raise
        raise missing_extra(f"{path} is compressed with lz4", "lz4") from error
    if file.peek(len(_DOVECOT_LZ4)).startswith(_DOVECOT_LZ4):
        return _dovecot_lz4_pieces(file)
    unpacked = library.open(file)
    # `read` would drop what it had already unpacked when it came to the damage.
    return iter(lambda: unpacked.read1(_CHUNK_BYTES), b"")


def _dovecot_lz4_pieces(file: io.BufferedReader) -> Iterator[bytes]:
    """After its magic and block size, Dovecot writes bare blocks, each after its length."""
    import lz4.block  # type: ignore[import-untyped]

    largest = int.from_bytes(_exactly(file, len(_DOVECOT_LZ4) + 4)[-4:])
    while file.peek(1):
        size = int.from_bytes(_exactly(file, 4))
        if max(largest, size) > _LZ4_BLOCK_BYTES:
            raise OSError("a block is too long")
        yield lz4.block.decompress(_exactly(file, size), uncompressed_size=largest)


def _exactly(file: io.BufferedReader, size: int) -> bytes:
    if len(data := file.read(size)) < size:
        raise EOFError("the data ends too soon")
    return data


def _unpacked_chunks(
    pieces: Iterator[bytes], file: io.BufferedReader, path: str
) -> Iterator[bytes]:
    chunk = bytearray()
    total = 0
    damage = None
    try:
        for piece in pieces:
            chunk += piece
            if len(chunk) >= _CHUNK_BYTES:
                total += len(chunk)
                if total > _BOMB_BYTES and file.seekable() and total > _BOMB_RATIO * file.tell():
                    raise LimitError(
                        f"{path} unpacks to over {_BOMB_RATIO} times its size; "
                        "if it is mail, unpack it first."
                    )
                yield bytes(chunk)
                chunk.clear()
    except (SpamnbError, MemoryError):
        raise
    # Each library has errors of its own.
    except Exception as error:
        damage = error
    if chunk:
        yield bytes(chunk)
    if damage:
        raise DataError(f"{path} is cut short or damaged ({damage}); copy it again.") from damage
