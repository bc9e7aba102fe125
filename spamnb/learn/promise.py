"""What to expect of a model, and what would help it most, in plain words."""

import math

from spamnb.store.location import command_for
from spamnb.store.table import Table

# A model that expects to catch less of the spam than this says what would help.
_LITTLE = 0.6
# With so many of a class, more of it helps little.
_ENOUGH_HAM, _ENOUGH_SPAM = 500, 100


def expectation(table: Table) -> str | None:
    """As in "about 80% of spam caught, and under 1 in 300 good messages lost"."""
    lost, caught = table.calibration.ham_lost, table.calibration.spam_caught
    if lost is None or caught is None:
        return None
    # A table of 2.0 may have a share that is no bound.
    lost = max(lost, 1 / (table.messages["ham"] + 1))
    text = f"about {5 * round(20 * min(caught, 0.97))}% of spam caught, "
    text += f"and under 1 in {_rounded_down(1 / lost):,} good messages lost"
    if (wanted := 1 / table.settings.ham_loss) > table.messages["ham"] + 1:
        text += f"; there is too little good mail to promise 1 in {wanted:,.0f}"
    return text


def advice(table: Table) -> str | None:
    caught, ham, spam = table.calibration.spam_caught, *table.messages.values()
    if caught is None or caught >= _LITTLE:
        return None
    if ham < _ENOUGH_HAM and ham / _ENOUGH_HAM < spam / _ENOUGH_SPAM + 0.5:
        return (
            f"more good mail would help most: it knows {ham:,}, and is cautious below a few hundred"
        )
    if spam < _ENOUGH_SPAM:
        return f"more spam would help most: it knows {spam:,}, so move to Junk what it misses"
    return f"many labels may be wrong; '{command_for(table.path, 'review')}' lists them"


def _rounded_down(number: float) -> int:
    """To its first digit."""
    unit = 10 ** math.floor(math.log10(number + 1e-6))
    return int((number + 1e-6) // unit * unit)
