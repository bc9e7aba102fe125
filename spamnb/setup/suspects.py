"""The likeliest spam in the inbox and the trash of an account that has just been learned."""

import os
from collections import Counter

from spamnb.learn.intake import identify
from spamnb.learn.review import Finding, finding_of
from spamnb.sources import Item
from spamnb.store.accounts import AccountNotes
from spamnb.store.copies import Copy
from spamnb.store.digests import Digests
from spamnb.store.ledger import open_ledger
from spamnb.store.location import Location
from spamnb.store.messages import Message, Messages
from spamnb.store.table import Table
from spamnb.watch.reader import LARGE_BYTES, MailReader

_MOST = 10
# What was deleted after reading is not learned, so it has no score until it is fetched.
_MOST_UNLEARNED = 100


def likeliest_spam(location: Location, reader: MailReader) -> list[Finding]:
    """A model with no spam cannot rank. Then it is mail from those who wrote only once."""
    if not os.path.exists(location.table):
        return []
    with Table(location.table) as table, open_ledger(location) as ledger:
        classifier, known = table.load(), ledger.known()
        account = AccountNotes(ledger.database, reader.account.name).id
        messages = Messages(ledger.database).unsettled(account, LARGE_BYTES)
        settled = {it.identity for it in ledger.vouched()} | Digests(ledger.database).identities()
    copies = {it.id: copy for it in messages for copy in _in_inbox_or_trash(reader, it)}
    messages = [it for it in messages if it.id in copies and it.identity not in settled]
    if classifier.missing_class():
        written = Counter(it.sender for it in messages)
        strangers = (it for it in messages if written[it.sender] == 1)
        wanted = sorted(
            strangers, key=lambda it: (copies[it.id].is_read, copies[it.id].role == "inbox")
        )[:_MOST]
    else:
        learned = [(known[it.identity], it) for it in messages if it.identity in known]
        learned = [(c, it) for c, it in learned if c.label == "ham" or c.is_doubted]
        wanted = [it for _, it in sorted(learned, key=lambda pair: -pair[0].log_odds)[:_MOST]]
        wanted += [it for it in messages if it.identity not in known][:_MOST_UNLEARNED]

    def examine(item: Item) -> Finding | None:
        change = known.get(identify(item))
        label = change.label if change else "ham"
        return finding_of(item._replace(label=label), change, classifier)

    findings = []
    for message, found in reader.work_on([examine], ((it, copies[it.id]) for it in wanted)):
        if isinstance(found, Finding) and found.verdict.label != "ham":
            copy = copies[message.id]
            item = found.item._replace(folder=copy.folder.path, handle=copy.handle)
            findings.append(found._replace(item=item))
    return sorted(findings, key=lambda finding: -finding.verdict.log_odds)[:_MOST]


def _in_inbox_or_trash(reader: MailReader, message: Message) -> list[Copy]:
    """Not one that was deleted here, but is kept elsewhere."""
    copies = reader.own_copies(message, message.live or message.in_trash)
    return [copy for copy in copies if copy.role in ("inbox", "trash")][:1]
