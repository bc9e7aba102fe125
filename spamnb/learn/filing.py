"""Whether our header shows that the owner has moved a message.

It does only where delivery stamps all mail, and so strips forged headers, and files by the stamp.
"""

from collections import Counter
from collections.abc import Iterable

_FEWEST_ARRIVALS = 10
_FEWEST_FILED = 3
# Mail that the owner saved or sent, or that was too large for the filter. A count as well as a
# share, so that a flood of forgeries cannot hide the rest.
_MOST_UNSTAMPED, _UNSTAMPED_SHARE = 5, 0.05
# The share of each verdict that lies where delivery would put it.
_FILED_SHARE = 0.7


def signs_of_a_move(arrivals: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
    """Of recent pairs of verdict and label, the pairs that only the owner can have made."""
    counts = Counter(arrivals)
    total = counts.total()
    unstamped = counts["", "ham"] + counts["", "spam"]
    if total < _FEWEST_ARRIVALS or unstamped > min(_MOST_UNSTAMPED, _UNSTAMPED_SHARE * total):
        return set()
    for verdict, other in (("spam", "ham"), ("ham", "spam")):
        filed, misfiled = counts[verdict, verdict], counts[verdict, other]
        if filed < max(_FEWEST_FILED, _FILED_SHARE * (filed + misfiled)):
            return set()
    signs = {("spam", "ham"), ("ham", "spam")}
    # Some people file the unsure mail as junk too.
    if counts["unsure", "spam"] <= _FEWEST_FILED + 9 * counts["unsure", "ham"]:
        signs.add(("unsure", "spam"))
    return signs
