import json
import os
import subprocess
import sys
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import auc

from spamnb.evaluation import protocols
from spamnb.evaluation.curves import learning_curve, reliability, roc
from spamnb.evaluation.metrics import measure
from spamnb.evaluation.protocols import Example, Trial
from spamnb.evaluation.report import page
from spamnb.models.base import Case, Evidence, Settings
from spamnb.models.calibration import Calibration
from spamnb.models.classifier import Verdict

HOSTILE = '<script>alert(1)</script><img src="//a.example/b"> &amp; 무료 대출'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.texts.append(data)

    def after(self, text):
        return self.texts[self.texts.index(text) + 1]

    def is_self_contained(self):
        links = [value for name, value in self.attributes if name.endswith(("href", "src"))]
        targets = {f"#{value}" for name, value in self.attributes if name == "id"}
        return set(links) <= targets and not {"script", "img", "link", "image"} & set(self.tags)


def trial(label, log_odds, text="", evidence=()):
    example = Example(text, text, b"", label, Case(b"", {}))
    verdict = Verdict("spam" if log_odds > 0 else "ham", log_odds)
    return Trial(example, verdict, 10, Calibration(), evidence)


def page_of(trials, source="mail"):
    return page("kfold", [source], {"multinomial": trials}, {"multinomial": [(10, 0.0)]})


def telltale_examples(count):
    return [
        Example(str(n), "", n.to_bytes(2), label, Case(f"{label}\nword{n}\n".encode(), {}))
        for n, label in enumerate(["ham", "spam"] * (count // 2))
    ]


@pytest.fixture
def sample(request):
    folder = request.config.rootpath / "corpora" / "sample"
    return ["--ham", folder / "ham.mbox", "--spam", folder / "spam.mbox"]


@pytest.mark.parametrize("protocol", ["online", "kfold", "holdout", "batches"])
def test_each_protocol_gives_a_private_page_of_its_figures(spamnb, sample, tmp_path, protocol):
    report = tmp_path / "report.html"
    command = ["eval", *sample, "--protocol", protocol, "--json"]
    result = json.loads(spamnb(*command, "--report", report).stdout)
    assert result == json.loads(spamnb(*command).stdout)
    assert report.stat().st_mode & 0o777 == 0o600
    parsed = Page(report.read_text("utf-8"))
    assert parsed.is_self_contained()
    assert parsed.tags.count("svg") == 4
    assert parsed.after("spam caught") == f"{result['recall']:.2%}"
    assert parsed.tags.count("article") == len(result["worst_mistakes"])
    assert parsed.tags.count("li") == 10 * len(result["worst_mistakes"])


def test_kinds_share_the_curves_and_have_a_histogram_each(spamnb, sample, tmp_path):
    report = tmp_path / "report.html"
    spamnb("eval", *sample, "--kind=multinomial", "--kind=bernoulli", "--report", report)
    html = report.read_text("utf-8")
    charts = [Page(piece.partition("</svg>")[0]).texts for piece in html.split("<svg")[1:]]
    assert [{"multinomial", "bernoulli"} <= set(c) for c in charts] == [True] * 3 + [False] * 2


@pytest.mark.parametrize("protocol", ["online", "kfold", "holdout", "batches"])
def test_two_messages_are_enough(spamnb, tmp_path, protocol):
    sheet, report = tmp_path / "two.tsv", tmp_path / "report.html"
    sheet.write_text("ham\tlunch at noon\nspam\twin a prize\n")
    options = ["--protocol", protocol, "--batch-size=1", "--report", report]
    options += ["--label-column=1", "--text-column=2"]
    assert spamnb("eval", "--labelled", sheet, *options).stderr == b""
    assert "No model had learned both ham and spam." in report.read_text("utf-8")


def test_a_mistake_shows_its_korean_subject_and_tokens(spamnb, tmp_path):
    sheet, report = tmp_path / "texts.tsv", tmp_path / "report.html"
    rows = [f"ham\t회의 자료 {n}\nspam\t무료 대출 {n}\n" for n in range(20)]
    sheet.write_text("".join(rows) + "ham\t무료 대출 아님\n", "utf-8")
    spamnb("eval", "--labelled", sheet, "--protocol=holdout", "--classic", "--report", report)
    assert {"무료 대출 아님", "대출"} <= set(Page(report.read_text("utf-8")).texts)


def test_without_matplotlib_it_refuses_before_reading_any_mail(tmp_path):
    script = "import sys; sys.modules['matplotlib'] = None; import runpy; runpy.run_module("
    script += "'spamnb', run_name='__main__')"
    arguments = ["eval", "--ham=absent", "--spam=absent", "--report=report.html"]
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, cwd=tmp_path
    )
    assert done.returncode == os.EX_UNAVAILABLE
    assert b"needs matplotlib" in done.stderr


def test_a_report_that_cannot_be_written_does_not_cost_the_figures(spamnb, sample, tmp_path):
    options = ["--protocol=holdout", "--report", tmp_path / "absent" / "report.html"]
    done = spamnb("eval", *sample, *options, status=os.EX_CANTCREAT)
    assert b"accuracy" in done.stdout
    assert b"cannot write" in done.stderr


def test_subjects_sources_and_tokens_stay_text():
    evidence = [Evidence(HOSTILE, 1.0), Evidence("a\u202eb\x00\udc80", -1.0)]
    html = page_of([trial("ham", 3, HOSTILE, evidence), trial("spam", 5)], HOSTILE)
    parsed = Page(html)
    assert parsed.is_self_contained()
    assert parsed.texts.count(HOSTILE) == 4
    assert "a\ufffdb\ufffd\ufffd" in parsed.texts


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("score", [1e-9, 5, 1e5])
def test_perfectly_separated_scores_of_any_size_are_drawn(score):
    parsed = Page(page_of([trial("ham", -score), trial("spam", score)] * 20))
    assert parsed.after("(1-AUC)%") == "0.000"
    assert {"spam missed", "log odds of spam", "No score had the wrong sign."} <= set(parsed.texts)


@given(*[st.lists(st.integers(-5, 5), min_size=1, max_size=20)] * 2)
def test_the_area_under_the_roc_is_the_ranking_error(ham, spam):
    trials = [trial("ham", score) for score in ham] + [trial("spam", score) for score in spam]
    area = auc(*zip(*roc(trials), strict=True))
    assert 100 * area == pytest.approx(measure(trials)["one_minus_auc_percent"])


def test_reliability_sets_what_was_stated_against_what_was_so():
    trials = [trial("ham", -20), trial("ham", 0), trial("ham", 0), trial("spam", 0)]
    assert reliability(trials) == [(pytest.approx(0, abs=1e-8), 0, 1), (0.5, 1 / 3, 3)]


@pytest.mark.parametrize(
    ("protocol", "sizes"), [("holdout", [15, 30, 60]), ("kfold", [10, 20, 40, 80])]
)
def test_fits_on_growing_shares_make_a_learning_curve(protocol, sizes):
    curve = learning_curve(protocol, telltale_examples(120), Settings(classic=True), [])
    assert curve == [(size, 0) for size in sizes]


def test_an_online_run_is_its_own_learning_curve():
    examples, settings = telltale_examples(120), Settings(classic=True)
    trials = list(protocols.online(examples, settings))
    sizes, errors = zip(*learning_curve("online", examples, settings, trials), strict=True)
    assert list(sizes) == sorted(set(sizes))
    assert errors[0] > 0 == errors[-1]


def test_only_mistakes_are_explained_and_only_on_request():
    examples, settings = telltale_examples(40), Settings(classic=True)
    examples[-1] = examples[-1]._replace(label="ham")
    assert not any(t.evidence for t in protocols.run("holdout", examples, settings))
    *right, wrong = protocols.run("holdout", examples, settings, explain=True)
    assert not any(t.evidence for t in right)
    assert wrong.evidence[0].name == "spam"
