from collections.abc import Callable

from spamnb.models.counting._counts import Counts

def render_rows(
    counts: Counts, describe: Callable[[bool, int], tuple[bytes, bytes]]
) -> list[bytes]: ...
