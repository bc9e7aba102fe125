"""Bounds on what one message may cost. docs/formats.md lists them for users."""

from contextlib import suppress

# A message past one of these is judged on what can be read cheaply, and the verdict says so.
MESSAGE_BYTES = 64 * 2**20
HEADER_LINES = 10_000
PARTS = 1_000
NESTING = 50
# The sizes of all the parts that hold other parts, each of which is searched anew.
NESTED_BYTES = 2**28
HTML_TAGS = 25_000
ATTRIBUTES_OF_A_TAG = 200
# Of processor time, for all the documents of a message.
DOCUMENT_SECONDS = 0.8

# Ordinary mail can exceed these, so it is cut to fit and the verdict does not mention it.
PART_CHARACTERS = 4_000_000
TEXT_CHARACTERS = 200_000
HEADER_CHARACTERS = 2_000
TOKENS = 40_000
DOCUMENT_CHARACTERS = 20_000
DOCUMENT_LINKS = 20

# For the whole message, and then for its header alone. Dovecot kills a filter after ten seconds.
SCORING_SECONDS = 5
HEADER_SECONDS = 2
# On top of what the process had at its start. The largest message takes half of this.
WORKING_BYTES = 2**30

CRASHED = "scoring crashed"


def too_slow(seconds: int) -> str:
    return f"scoring took more than {seconds} seconds"


def cap_memory() -> None:
    """For a child that reads mail: past the limit it gets MemoryError. This works on Linux only."""
    import resource

    # A core file would hold mail.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError), open("/proc/self/statm", "rb") as sizes:
        cap = int(sizes.read().split()[0]) * resource.getpagesize() + WORKING_BYTES
        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        if soft == resource.RLIM_INFINITY or soft > cap:
            resource.setrlimit(resource.RLIMIT_AS, (cap, hard))


def ends(text: str, limit: int) -> str:
    """As much as the limit allows, from the start and the end."""
    half = max(1, limit // 2)
    return text if len(text) <= limit else f"{text[:half]}\n{text[-half:]}"


def byte_ends(data: bytes, limit: int) -> bytes:
    """The same, cut at even places for the sake of UTF-16."""
    half = max(2, limit // 4 * 2)
    return data if len(data) <= limit else data[:half] + b"\n\n" + data[-half - len(data) % 2 :]


def share(lengths: list[int], limit: int) -> int:
    """How long each text may be for all to fit: 45, for lengths 10, 80 and 90 within 100."""
    for done, length in enumerate(sorted(lengths)):
        if length > (equal := limit // (len(lengths) - done)):
            return equal
        limit -= length
    return max(lengths, default=0)
