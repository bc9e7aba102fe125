"""What every kind of model takes and gives."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

# The classes of a verdict, indexed by `is_spam`.
CLASSES = ("ham", "spam")

Attributes = Mapping[str, float | str]
# The log probability of each class, up to a constant.
Scores = dict[str, float]


class Case(NamedTuple):
    """One thing to learn or score."""

    # UTF-8, one token a line. Empty lines separate sections. Empty for a row of a sheet.
    tokens: bytes
    # Numbers and categories by name; any may be missing. Empty for kinds that count only tokens.
    attributes: Attributes


class Evidence(NamedTuple):
    """One reason for a score, and what it adds to the log odds of spam."""

    name: str
    weight: float


class Sorting(NamedTuple):
    """What a model of more than two classes adds to a verdict."""

    # The likeliest class.
    name: str
    # By class, the likeliest first.
    probabilities: dict[str, float]
    is_sure: bool
    # False where no class is named spam, so that the class is the whole answer.
    has_verdict: bool


class Settings(NamedTuple):
    """What `train` was asked for. It holds until the next `train`."""

    kind: str = "multinomial"
    classic: bool = False
    # The Laplace correction; None leaves it to the kind.
    alpha: float | None = None
    # "mail", "words" or "word-set" name a tokenizer; "table", after --table, a sheet.
    tokens: str = "mail"
    # The attributes of a sheet, in the order of its columns.
    columns: Sequence[str] = ()
    # Those of them that hold categories.
    category_columns: Sequence[str] = ()
    # Classic token selection: drop tokens in fewer messages, then keep the most informative.
    min_messages: int = 1
    top_tokens: int | None = None
    # Bounds on mined association rules; None leaves them to the kind.
    min_support: float | None = None
    min_confidence: float | None = None
    # The share of ham that may be called spam.
    ham_loss: float = 0.001
    # Messages age out this many days after they were learned, down to a floor for each class.
    keep_days: int = 730
    keep_at_least: int = 2000
    # Whether all that it has learned are the rows of sheets.
    from_sheet: bool = False

    @property
    def is_of_mail(self) -> bool:
        return not self.from_sheet and self.tokens != "table"

    @property
    def selects_tokens(self) -> bool:
        return self.min_messages > 1 or self.top_tokens is not None

    def stored(self) -> dict[str, Any]:
        """As the table and the ledger hold them: `from_sheet` only where it is set."""
        return {k: v for k, v in self._asdict().items() if k != "from_sheet" or v}
