"""Sources other than files: messages in hand, and a source that fetches."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from spamnb.errors import DataError
from spamnb.learn.runs import train, update
from spamnb.models.base import Case, Settings
from spamnb.sources import Item, Messages, Source, Sources
from spamnb.store.packing import pack, unpack
from tests.samples import sample

HAM, SPAM = sample("ham")[:25], sample("spam")[:25]


def word(message):
    return [Messages([message], is_bulk=False)]


def test_iterables_teach_what_files_do_but_are_not_the_owners_word(learner, other):
    given = Sources(ham=[Messages(iter(HAM))], spam=[Messages(iter(SPAM))])
    train(learner.location, given, Settings())
    other.train(ham=HAM, spam=SPAM)
    assert learner.table == other.table
    assert learner.held(HAM[0]) == ("ham", False)


def test_one_message_is_the_owners_word_until_it_is_forgotten(learner):
    update(learner.location, Sources(spam=word(SPAM[0])))
    assert learner.held(SPAM[0]) == ("spam", True)
    update(learner.location, Sources(forget=word(SPAM[0])))
    assert learner.held(SPAM[0]) is None


def test_a_str_is_text_even_if_it_looks_like_mail(learner):
    update(learner.location, Sources(spam=word(SPAM[0].decode())))
    assert learner.counts == (0, 1)
    assert learner.held(SPAM[0]) is None


@pytest.mark.parametrize("message", [b"", " \n", b"PK\x03\x04\0\0"])
def test_what_is_no_message_is_refused(learner, message):
    with pytest.raises(DataError, match="found no messages"):
        update(learner.location, Sources(spam=word(message)))


def test_threads_may_pack_lessons_at_once():
    cases = [Case(raw * 100, {}) for raw in HAM + SPAM]
    with ThreadPoolExecutor(4) as pool:
        assert list(unpack(pool.map(pack, cases))) == cases


class Remote(Source):
    name = folder = "remote:inbox"

    def __init__(self, messages):
        self.messages, self.fetched = messages, []

    def items(self):
        for number in range(len(self.messages)):
            yield Item(f"{self.name}/{number}", None, folder=self.folder, handle=str(number))

    def fetch(self, wanted):
        for item in wanted:
            self.fetched.append(item.handle)
            yield item._replace(data=self.messages[int(item.handle)])


def test_a_sweep_fetches_only_what_it_does_not_know(learner):
    update(learner.location, Sources(ham=[Remote(HAM[:5])]))
    update(learner.location, Sources(ham=[later := Remote(HAM[:7])]))
    assert later.fetched == ["5", "6"]
    assert learner.counts == (7, 0)
