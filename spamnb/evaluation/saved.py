"""A saved model on labelled mail. Nothing of the model is written."""

from collections.abc import Sequence
from contextlib import suppress

from spamnb.errors import DataError, SpamnbError, UsageError
from spamnb.evaluation.protocols import Example
from spamnb.models.classifier import Classifier
from spamnb.sources import Sources
from spamnb.store.ledger import open_ledger
from spamnb.store.location import Location
from spamnb.store.table import Table


def load_for(location: Location, sources: Sources) -> Classifier:
    """The model, if it can judge these sources."""
    with Table(location.table) as table:
        classifier = table.resume()
    columns = classifier.settings.columns
    if columns and not sources.sheet:
        raise UsageError(f"{location.table} was trained on a sheet, so it needs --table")
    if sources.sheet and not columns:
        raise UsageError(f"{location.table} was trained on mail, so it cannot take a --table")
    if absent := [
        name for name in columns if name not in sources.cases.spelled_as(columns).columns
    ]:
        raise DataError(f"{sources.sheet} has no column {absent[0]!r}, which the model needs.")
    if (missing := classifier.missing_class()) and not (table.sorter and sources.has_classes):
        raise DataError(f"{location.table} has learned no {missing}, so it calls everything unsure")
    if sources.has_classes and not table.sorter:
        raise UsageError(f"{location.table} knows no classes but ham and spam")
    return classifier


def already_learned(location: Location, examples: Sequence[Example]) -> int:
    """Zero where there is no ledger to ask, since the table alone classifies."""
    with suppress(SpamnbError), open_ledger(location) as ledger:
        known = ledger.known()
        return sum(each.identity in known for each in examples)
    return 0
