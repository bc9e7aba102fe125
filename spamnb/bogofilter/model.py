"""The model that a call means."""

import os

from spamnb.bogofilter.options import Call
from spamnb.classify import Judge, locate_rules, open_judge, open_rules
from spamnb.errors import SpamnbError
from spamnb.models.classifier import Verdict
from spamnb.scorers import open_model
from spamnb.store.location import locate, locate_base
from spamnb.store.privileges import become_user

UNSURE = Verdict("unsure", 0.0)


class Model:
    """To have none is an error, except under -u, with which bogofilter starts from nothing."""

    def __init__(self, call: Call) -> None:
        table = become_user(locate(call.model)).table
        self._may_fail = bool(call.has("u")) and not (os.path.lexists(table) or locate_base(None))
        if self._may_fail:
            self.judge = Judge(open_model(table), open_rules(locate_rules()))
        else:
            self.judge = open_judge(table, None, needs_both=not call.has("p"))

    def verdict(self, raw: bytes, failure: str) -> Verdict:
        """After a failure to score the message, only its header is judged."""
        try:
            if not raw or raw.isspace():
                return UNSURE
            return self.judge.judge(raw, failure=failure).verdict
        except SpamnbError as error:
            if self._may_fail and error is self.judge.scorer.fault:
                return UNSURE
            raise
