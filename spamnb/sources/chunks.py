"""The bytes of a file or pipe, decompressed, a piece at a time."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from spamnb.errors import DataError, LimitError, NoInputError
from spamnb.safe_open import opener

_CHUNK_BYTES = 2**18
_DOVECOT_LZ4 = b"Dovecot-LZ4\r*\x9b\xc5"
# Dovecot reads no larger block either.
_LZ4_BLOCK_BYTES = 2**20
# zstandard unpacks all that it is given, and four bytes can stand for 128 kB.
_ZSTD_FEED_BYTES = 256
# Mail shrinks about tenfold. A file that unpacks to this much, at this ratio, is a bomb.
_BOMB_BYTES = 2**30
_BOMB_RATIO = 500


def read_chunks(path: str) -> Iterator[bytes]:
    """Read `path`, or standard input for "-". Only the last chunk is short, and none is empty."""
    name = 0 if path == "-" else path
    with reading(path), open(name, "rb", closefd=path != "-", opener=opener) as file:
        if pieces := _unpack(file):
            yield from _unpacked_chunks(pieces, file, path)
        else:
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


def _unpack(file: io.BufferedReader) -> Iterator[bytes] | None:
    magic = file.peek(len(_DOVECOT_LZ4))
    if magic.startswith(b"\x1f\x8b"):
        import gzip

        return _pieces(gzip.GzipFile(fileobj=file))
    if magic.startswith(b"BZh") and magic[4:10] in (b"1AY&SY", b"\x17rE8P\x90"):
        import bz2

        return _pieces(bz2.BZ2File(file))
    if magic.startswith(b"\xfd7zXZ\0"):
        import lzma

        return _pieces(lzma.LZMAFile(file))
    if magic.startswith(b'\x04"M\x18'):
        import lz4.frame  # type: ignore[import-untyped]

        return _pieces(lz4.frame.LZ4FrameFile(file))
    # pzstd begins with a frame that is to be skipped.
    if magic.startswith((b"(\xb5/\xfd", b"P*M\x18")):
        return _zstd_pieces(file)
    return _dovecot_lz4_pieces(file) if magic.startswith(_DOVECOT_LZ4) else None


def _pieces(file: io.BufferedIOBase) -> Iterator[bytes]:
    # `read` would drop what it had already unpacked when it came to the damage.
    return iter(lambda: file.read1(_CHUNK_BYTES), b"")


def _zstd_pieces(file: io.BufferedReader) -> Iterator[bytes]:
    """The library's own reader takes a file that is cut short for a whole one."""
    import zstandard

    unpacker = zstandard.ZstdDecompressor()
    packed = b""
    try:
        while packed or file.peek(1):
            frame = unpacker.decompressobj()
            while not frame.eof:
                yield frame.decompress(packed or _exactly(file, 1) + file.read(_ZSTD_FEED_BYTES))
                packed = b""
            packed = frame.unused_data
    except zstandard.ZstdError as error:
        raise OSError(error) from error


def _dovecot_lz4_pieces(file: io.BufferedReader) -> Iterator[bytes]:
    """After its magic and block size, Dovecot writes bare blocks, each after its length."""
    import lz4.block  # type: ignore[import-untyped]

    largest = int.from_bytes(_exactly(file, len(_DOVECOT_LZ4) + 4)[-4:])
    while file.peek(1):
        size = int.from_bytes(_exactly(file, 4))
        if max(largest, size) > _LZ4_BLOCK_BYTES:
            raise OSError("a block is too long")
        try:
            yield lz4.block.decompress(_exactly(file, size), uncompressed_size=largest)
        except lz4.block.LZ4BlockError as error:
            raise OSError(error) from error


def _exactly(file: io.BufferedReader, size: int) -> bytes:
    if len(data := file.read(size)) < size:
        raise EOFError("the data ends too soon")
    return data


def _unpacked_chunks(
    pieces: Iterator[bytes], file: io.BufferedReader, path: str
) -> Iterator[bytes]:
    import lzma
    import zlib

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
    # lz4.frame raises RuntimeError.
    except (EOFError, OSError, RuntimeError, zlib.error, lzma.LZMAError) as error:
        damage = error
    if chunk:
        yield bytes(chunk)
    if damage:
        raise DataError(f"{path} is cut short or damaged ({damage}); copy it again.") from damage
