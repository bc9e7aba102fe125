"""The sorter that follows from the ledger."""

from collections import Counter
from collections.abc import Iterable, Mapping

from spamnb.models.classifier import Standing
from spamnb.store.ledger import Change, Ledger


def with_classes(
    file: Iterable[bytes], ledger: Ledger, run: int, standings: Mapping[int, Standing]
) -> Iterable[bytes]:
    """The text of a table with its sorter, if it is due one. The ledger lacks `standings` yet."""
    if not ledger.class_names():
        return file
    known, settings = list(ledger.known(run).values()), ledger.settings(run)
    if not any(change.class_name for change in known):
        return file
    from spamnb.models.sorting.fitting import fit_sorter, fitted_places
    from spamnb.models.sorting.sorter import Sorter
    from spamnb.store.sorting import with_sorter

    def name_of(change: Change) -> str:
        return change.class_name or change.label or ""

    messages = Counter(map(name_of, known))
    known.sort(key=lambda change: (change.dated or 0, change.identity))
    if not settings.classic:
        ham = [change for change in known if change.label == "ham"]
        known = [c for c in ham if not standings.get(c.id, c.standing).is_doubted] or ham
    known = [known[at] for at in fitted_places(list(map(name_of, known)), settings)]
    model, confidence = fit_sorter(list(ledger.cases(known)), list(map(name_of, known)), settings)
    return with_sorter(file, Sorter(model, confidence, dict(sorted(messages.items()))))
