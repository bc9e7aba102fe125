"""The model that a call means."""

import os

from spamnb.bogofilter.answers import UNSURE
from spamnb.bogofilter.options import Call
from spamnb.classify import Judge, locate_rules, open_judge, open_rules
from spamnb.errors import SpamnbError
from spamnb.scorers import open_model
from spamnb.store.location import locate, locate_base
from spamnb.store.privileges import become_user


class Model:
    """A missing model is an error, except under -u, where bogofilter would create one."""

    def __init__(self, call: Call) -> None:
        table = become_user(locate(call.model)).table
        self._may_fail = bool(call.has("u")) and not (os.path.lexists(table) or locate_base(None))
        if self._may_fail:
            self.judge = Judge(open_model(table), open_rules(locate_rules()))
        else:
            self.judge = open_judge(table, None, needs_both=not call.has("p"))

    def verdict(self, raw: bytes, failure: str) -> tuple[str, float]:
        """And its probability. After a failure to score the message, only its header is judged."""
        try:
            if not raw or raw.isspace():
                return UNSURE
            verdict = self.judge.judge(raw, failure=failure).verdict
            return verdict.label, verdict.probability
        except SpamnbError as error:
            if self._may_fail and error is self.judge.scorer.fault:
                return UNSURE
            raise
