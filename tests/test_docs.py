import re

import pytest

from tests.conftest import ROOT

PAGES = [ROOT / "README.md", ROOT / "corpora" / "README.md", *sorted(ROOT.glob("docs/*.md"))]
USER_PAGES = [page for page in PAGES if page.stem not in ("development", "internals")]


def without_link_targets(page):
    return re.sub(r"\]\([^)]*\)", "]", page.read_text())


@pytest.mark.parametrize("recipe", ["procmail/procmailrc", "cron/crontab"])
def test_the_readme_shows_the_recipes_that_are_tested(recipe):
    lines = (ROOT / "contrib" / recipe).read_text().splitlines()
    shown = "\n".join(line for line in lines if line and not line.startswith("#"))
    assert shown in PAGES[0].read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("page", USER_PAGES, ids=lambda page: page.name)
def test_a_page_that_uses_our_terms_leads_to_their_meaning(page):
    if re.search(r"\b(ledger|sweep|refit)s?\b", without_link_targets(page)):
        assert "## Terms" in page.read_text() or "learning.md#terms" in page.read_text()


@pytest.mark.parametrize("page", USER_PAGES, ids=lambda page: page.name)
def test_figures_are_copied_without_the_benchmarks_targets(page):
    assert not re.findall(r"MISS|\| (?:target|at most|at least)(?:,| \|)", page.read_text())


@pytest.mark.parametrize("name", ["README.md", "docs/watch.md"])
def test_a_user_of_watch_needs_none_of_our_terms(name):
    assert not re.findall(r"(?i)sweep|refit|ledger|vouch|doubt", without_link_targets(ROOT / name))


def test_the_readme_lists_every_page():
    for page in ROOT.glob("docs/*.md"):
        assert f"(docs/{page.name})" in PAGES[0].read_text()


def test_the_readme_gives_the_figures_of_the_page_on_accuracy():
    rows = re.findall(r"\| ([\d. ]+/[\d./ ]+) \| ([\d./ ]+) \|\n", PAGES[0].read_text())
    assert len(rows) == 3
    for ours, theirs in rows:
        row = rf"\| {ours} \|.* {theirs} \|\n"
        assert re.search(row, (ROOT / "docs" / "accuracy.md").read_text())
