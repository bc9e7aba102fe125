"""What every kind of model takes and gives."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

# The classes of a verdict, indexed by `is_spam`.
CLASSES = ("ham", "spam")
# The label of mail that the owner wrote. Only its header is learned.
SENT = "sent"

Attributes = Mapping[str, float | str]
# The log probability of each class, up to a constant.
Scores = dict[str, float]


class Origin(NamedTuple):
    """Who a message is from. Addresses, Message-IDs and servers are hashes."""

    address: str = ""
    # The registered name of the address's host, as example.co.kr.
    site: str = ""
    # The next four are what the topmost Authentication-Results says. The proof is OWN if the site
    # is behind the message, or else stands for another signer, or is empty.
    proof: str = ""
    signers: Sequence[str] = ()
    is_signed: bool = False
    has_failed: bool = False
    # Who seems to have written that field, if it lies where the sender could have.
    server: str = ""
    # It has a signature, checked or not.
    claims_signature: bool = False
    # The Message-IDs that it answers or returns, and for a bounce, the sites that they went to.
    cites: Sequence[str] = ()
    returned_to: Sequence[str] = ()
    # That of the mailing list that it came through.
    list_site: str = ""
    # Only for sent mail: its Message-ID, and the addresses and sites that it went to.
    number: str = ""
    recipients: Sequence[str] = ()
    sent_to: Sequence[str] = ()
    # The site of the last server that received it. Accounts that share a model differ in this.
    receiver: str = ""

    def unproven(self) -> "Origin":
        return self._replace(proof="", signers=(), is_signed=False)


OWN = "own"


class Grounds(NamedTuple):
    """What a label rests on, beside where the message lies."""

    # It is the owner's word, which is never doubted.
    is_vouched: bool = False
    # The message was deleted unopened.
    is_deleted: bool = False
    # It came attached to a report.
    is_attached: bool = False
    # The day of the mail, counted from 1970; or 0.
    day: int = 0

    @classmethod
    def of(cls, vouched: int, deleted: int, attached: int, dated: float | None) -> "Grounds":
        return cls(bool(vouched), bool(deleted), bool(attached), int((dated or 0) // 86_400))


class Case(NamedTuple):
    """One thing to learn or score."""

    # UTF-8, one token a line. Empty lines separate sections. Empty for a row of a sheet.
    tokens: bytes
    # Numbers and categories by name; any may be missing. Empty for kinds that count only tokens.
    attributes: Attributes
    origin: Origin | None = None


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
    # The headings of the columns from which it learned texts.
    text_columns: Sequence[str] = ()

    @property
    def is_of_mail(self) -> bool:
        return not self.from_sheet and self.tokens != "table"

    @property
    def knows_senders(self) -> bool:
        return not self.classic and self.tokens != "table"

    @property
    def selects_tokens(self) -> bool:
        return self.min_messages > 1 or self.top_tokens is not None

    def stored(self) -> dict[str, Any]:
        """As the table and the ledger hold them: the last two only where they are set."""
        return {
            k: v for k, v in self._asdict().items() if v or k not in ("from_sheet", "text_columns")
        }
