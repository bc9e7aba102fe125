from collections.abc import Callable, Iterator

from spamnb.models.counting._counts import Counts

def rows_size(counts: Counts, describe: Callable[[bool, int], tuple[bytes, bytes]]) -> int: ...
def render_rows(
    counts: Counts, describe: Callable[[bool, int], tuple[bytes, bytes]]
) -> Iterator[bytes]: ...
