"""The model that a call means, and its verdicts."""

import os

from spamnb.bogofilter.options import Call
from spamnb.classify import Judge, locate_rules, open_judge, open_rules
from spamnb.errors import NoInputError, SpamnbError
from spamnb.models.classifier import Verdict
from spamnb.store.location import locate, locate_base
from spamnb.store.privileges import become_owner

UNSURE = Verdict("unsure", 0.0)


class Model:
    """To have none is an error, except under -u, with which bogofilter starts from nothing."""

    def __init__(self, call: Call) -> None:
        table = become_owner(locate(call.model)).table
        self._may_fail = bool(call.has("u")) and not (os.path.lexists(table) or locate_base(None))
        try:
            self.judge = open_judge(table, None, is_strict=not call.has("p"))
        except NoInputError as error:
            if not self._may_fail:
                raise
            self.judge = Judge(error, open_rules(locate_rules()))

    def load(self) -> None:
        if not self.judge.fault:
            self.judge.load()

    def verdict(self, raw: bytes, failure: str = "") -> Verdict:
        """After a failure to score the message, only its header is judged."""
        judge = self.judge
        try:
            if not raw or raw.isspace():
                return UNSURE
            return (judge.judge_header(raw, failure) if failure else judge.judge(raw)).verdict
        except SpamnbError as error:
            if self._may_fail and error is judge.fault:
                return UNSURE
            raise
