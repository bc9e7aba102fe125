"""bogofilter's options, read by hand: a parser that stopped at a mistake would miss a later -p."""

import os
import re
from collections.abc import Iterator

from spamnb.errors import UsageError

HELP = """\
Usage: spamnb-bogofilter [options] < message

bogofilter's command line, on spamnb's model. The exit status is 0 for spam, 1 for ham,
2 for unsure and 3 for an error.

  -p, --passthrough          write the message out, with X-Bogosity added
  -e, --ham-true             exit 0 for any verdict
  -v, --verbosity            print the X-Bogosity line
  -t, -T, -TT                print a letter and the score, or only the score
  -u, --update-as-scored     classify; spamnb does not learn its own verdicts
  -M, --classify-mbox        the input is an mbox
  -b, --classify-stdin       read names of files and folders from standard input
  -B, --classify-files       take such names from the command line
  -s, --register-spam        learn as spam
  -n, --register-ham         learn as ham
  -S, --unregister-spam      forget what was learned as spam; -Sn moves it to ham
  -N, --unregister-nonspam   forget what was learned as ham; -Ns moves it to spam
  -d, --bogofilter-dir DIR   use DIR/model.json, not $SPAMNB_MODEL or the default
  -I, --input-file FILE      read this, not standard input
  -O, --output-file FILE     with -p, write to this
  -l, --use-syslog           log verdicts and registrations
  --spam-header-name NAME    in place of X-Bogosity
  -V, --version              print the version
  -h, --help                 print this
"""

# The long names that HELP does not give.
_OTHER_NAMES = {
    "query": "Q",
    "config-file": "c",
    "no-config-file": "C",
    "db-cachesize": "k",
    "spam-cutoff": "o",
    "ham-cutoff": "o",
    "fixed-terse-format": "T",
    "quiet": "q",
    "timestamp-date": "y",
    "dataframe": "R",
}
_FLAGS = {*"hVpeuMbBsnSNtTvl", *"Cq"}
# Those from "k" on tune bogofilter's database, and whatever they say, no verdict changes.
_WITH_VALUE = {*"dIO", "spam-header-name", "terse", *"ky", "unicode", "timestamp"}
_WITH_VALUE |= {"db-transaction", "db-log-autoremove"}
_REFUSED_WITH_VALUE = {*"cLEmox"}
_INSTEAD = {
    "o": "the model sets its own thresholds, which move as with 'spamnb update --ham-loss 0.5%'",
    "c": "spamnb reads no configuration of bogofilter's",
    "Q": "see 'spamnb status'",
    "R": "see 'spamnb classify --explain FILE'",
}
_CLASHES = {"s": "nS", "N": "nS", "b": "BI", "B": "I", "u": "snSN", "p": "tTsnSN"}


class Call:
    """What one command line asks for."""

    def __init__(self, arguments: list[str]) -> None:
        # The first mistake. It is reported after any message has been passed through.
        self.problem = ""
        self.values: dict[str, str] = {}
        self._given: list[str] = []
        self._names: list[str] = []
        words = iter(arguments)
        for word in words:
            if word == "--":
                self._names += words
            elif word.startswith("--"):
                self._read_long(word[2:], words)
            elif word.startswith("-") and word != "-":
                self._read_letters(word[1:], words)
            else:
                self._names.append(word)
        self.registers = any(map(self.has, "snSN"))
        self.model = os.path.join(self.values["d"], "model.json") if "d" in self.values else None
        self.header = "X-Bogosity"
        self._check()

    def has(self, option: str) -> int:
        """How often it was given."""
        return self._given.count(option)

    def paths(self) -> Iterator[str]:
        """The files and folders to read, or "-". With -b, a line is read only when it is needed."""
        if self.has("b"):
            with open(0, "rb", closefd=False) as lines:
                for name in filter(None, (os.fsdecode(line.rstrip(b"\r\n")) for line in lines)):
                    if "\0" in name:
                        raise UsageError("-b takes one name a line, and not names that end in NUL")
                    yield "./-" if name == "-" else name
        else:
            yield from self._names if self.has("B") else [self.values.get("I", "-")]

    def _read_letters(self, letters: str, words: Iterator[str]) -> None:
        for place, letter in enumerate(letters, 1):
            if letter in _WITH_VALUE | _REFUSED_WITH_VALUE:
                self._take(f"-{letter}", letter, letters[place:] or next(words, ""))
                return
            self._take(f"-{letter}", letter, "")

    def _read_long(self, word: str, words: Iterator[str]) -> None:
        name, has_value, value = word.partition("=")
        known = {long: letter for letter, long in re.findall(r"-(\w), --(\S+)", HELP)}
        known |= _OTHER_NAMES | {each: each for each in _WITH_VALUE if len(each) > 1}
        begun = [each for each in known if each.startswith(name)]
        option = known.get(begun[0] if len(begun) == 1 else name, "")
        if option in _WITH_VALUE | _REFUSED_WITH_VALUE and not has_value:
            value = next(words, "")
        elif option == "B" and has_value:
            self._names.append(value)
        self._take(f"--{name}", option, value)

    def _take(self, written: str, option: str, value: str) -> None:
        if option not in _FLAGS | _WITH_VALUE:
            advice = _INSTEAD.get(option, "--help lists the options that it takes")
            self._refuse(f"spamnb cannot honour {written}; {advice}")
        elif option in _WITH_VALUE and not value:
            self._refuse(f"{written} needs a value")
        else:
            self._given.append(option)
            self.values[option] = value

    def _check(self) -> None:
        if self.values.get("terse", "").lower() in ("yes", "true", "on", "1"):
            self._given.append("t")
        name = self.values.get("spam-header-name", self.header)
        if re.fullmatch(r"[!-9;-~]{1,80}", name):
            self.header = name
        else:
            self._refuse(f"{name} cannot be the name of a header")
        if self._names and not self.has("B"):
            self._refuse(f"{self._names[0]} is not an option; name files after -B, or one after -I")
        if self.has("p") and self.has("B") and not self._names:
            # Or the message on standard input would be dropped, with success.
            self._given = [option for option in self._given if option != "B"]
            self._refuse("-B needs the names of files")
        for one, others in _CLASHES.items():
            for other in filter(self.has, others if self.has(one) else ""):
                self._refuse(f"spamnb cannot honour -{one} together with -{other}")
        if self.has("v") > 1 and not self.registers:
            self._refuse(f"spamnb cannot honour -vv; {_INSTEAD['R']}")

    def _refuse(self, problem: str) -> None:
        self.problem = self.problem or problem
