import json
import random
import re
import unicodedata
from itertools import pairwise

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from spamnb import limits
from spamnb.features._headers import write_header
from spamnb.features._words import TokenWriter, measure
from spamnb.features.tokens import tokenize
from spamnb.mail.mime import parse
from spamnb.models.base import Case
from spamnb.models.counting._weighted import SECTION_WEIGHTS
from spamnb.store.table import Table
from tests.conftest import ROOT
from tests.samples import mail, tokens


def text_tokens(text):
    return {token for token in tokens(mail(text, subject="")) if ":" not in token}


def test_words_pairs_and_prefixes():
    found = tokens(mail("Cheap WATCHES! https://shop.example.com/sale?id=7", "Last chance"))
    assert {"cheap", "cheap watches", "!", "subject:last chance", "from:example"} <= found
    assert {"url:example.com", "url:/sale", "url:?id", "order:from subject"} <= found


def test_other_kinds_of_space_change_nothing():
    plain = mail("cheap watches here")
    assert (
        tokens(plain.replace(b"\n", b" \n", 3))
        == tokens(mail("cheap\xa0watches\xa0here"))
        == tokens(plain)
    )


def test_binned_attributes():
    found = tokens(b"CALL 0800123 now!")
    assert {"capitals:256", "digits:362", "marks:64", "longest-number:6", "word-length:4"} <= found


def test_every_section_has_a_weight():
    assert tokenize(parse(mail("text"))).split(b"\n")[:-1].count(b"") == len(SECTION_WEIGHTS) - 1


def test_the_textbooks_tokens():
    message = parse(b"Subject: Go\nGo, go!")
    assert tokenize(message, "words") == b"go\ngo\n,\ngo\n!\n"
    assert tokenize(message, "word-set") == b"go\n,\n!\n"


@pytest.mark.parametrize(
    "field",
    [
        "X-Spamnb-Status: spam",
        "X-Spam-Flag: YES",
        "X-Bogosity: Spam",
        "X-Rspamd-Score: 9",
        "X-Barracuda-Envelope: x",
        "X-Gmail-Labels: Spam",
        "Status: RO",
        "X-Keywords: Junk",
        "X-Mozilla-Status: 0001",
        "X-Microsoft-Antispam: BCL:9",
        "X-Forefront-Antispam-Report: SFV:SPM",
        "X-MS-Exchange-Organization-SCL: 9",
        "X-Unheard-Of-Spam-Verdict: yes",
    ],
)
def test_verdict_and_store_fields_leave_no_trace(field):
    assert tokens(mail("text", header=field + "\n")) == tokens(mail("text"))


@pytest.mark.parametrize("tag", ["***SPAM***", "[SPAM]", "{Spam?}", "[Possible Spam]", "[스팸]"])
def test_nor_do_subject_tags(tag):
    assert tokens(mail("text", f"{tag} Hello")) == tokens(mail("text", "Hello"))


@pytest.mark.parametrize(
    ("disguised", "plain", "trick"),
    [
        ("cheap wat\u200bch\u00ades", "cheap watches", "invisible-character"),
        ("cheap ｗａｔｃｈｅｓ", "cheap watches", "fancy-letters"),
        ("cheap 𝐰𝐚𝐭𝐜𝐡𝐞𝐬", "cheap watches", "fancy-letters"),
        ("chеар wаtchеs", "cheap watches", "look-alike-letters"),
        ("your раураӏ bonus", "your paypal bonus", "look-alike-letters"),
        ("бecплaтнo", "бесплатно", "look-alike-letters"),
        ("대\u200b출", "대출", "invisible-character"),
        ("ㄷㅐㅊㅜㄹ", "대출", "split-syllables"),
        ("무료 대.출", "무료 대출", "spaced-syllables"),
    ],
)
def test_a_disguise_hides_nothing_and_is_itself_a_token(disguised, plain, trick):
    assert text_tokens(disguised) == text_tokens(plain)
    assert f"trick:{trick}" in tokens(mail(disguised))
    assert not any(token.startswith("trick:") for token in tokens(mail(plain)))


@pytest.mark.parametrize(
    "text", ["Привет, а у вас сор", "می\u200cخواهم", "할 수 있다 ㅋㅋ", "👨\u200d👩 a"]
)
def test_ordinary_writing_is_no_trick(text):
    assert not any(token.startswith("trick:") for token in tokens(mail(text)))


@pytest.mark.parametrize(
    "written",
    [
        "무료대출을",
        "무료 대출은",
        "무 료 대 출",
        "무.료.대.출",
        "무★료★대★출",
        unicodedata.normalize("NFD", "무료대출"),
    ],
)
def test_korean_matches_however_it_is_written(written):
    assert {"무료", "대출"} <= text_tokens(written)


@pytest.mark.parametrize(
    ("text", "word"), [("现在免费领取", "免费"), ("今すぐ無料で登録", "無料"), ("รับเงินฟรีวันนี้", "ฟรี")]
)
def test_scripts_without_spaces(text, word):
    assert text_tokens(word) and text_tokens(word) <= text_tokens(text)


def test_marks_stay_inside_words():
    assert "नमस्ते" in text_tokens("नमस्ते दोस्त")


@pytest.mark.parametrize(
    ("text", "target", "misleads"),
    [
        ("www.bank.example", "http://thief.example/", True),
        ("https://bank.co.kr/login", "https://thief.co.kr/", True),
        ("bank.example", "http://bank.example@thief.example/", True),
        ("www.bank.example", "https://links.bank.example/", False),
        ("Read more.", "https://news.example/", False),
    ],
)
def test_links_that_name_another_domain(text, target, misleads):
    found = tokens(mail(f'<a href="{target}">{text}</a>', kind="text/html"))
    assert ("trick:misleading-link" in found) == misleads


@pytest.mark.parametrize("style", ["mail", "words"])
def test_secrets_are_reduced_to_their_shape(style):
    text = (
        "card 4929 1783 5561 9027, code 817263, key x7Kq9ZpL2mWv "
        "https://me:hunter@a.example/reset/QwErTyUiOp?token=opensesame#frag"
    )
    everything = " ".join(tokens(mail(text, subject=text), style)).lower()
    for secret in ("4929", "9027", "817263", "x7kq", "hunter", "qwerty", "opensesame", "frag"):
        assert secret not in everything


def test_signatures_do_not_flood_but_their_results_count():
    def signed(noise):
        return mail(
            "text",
            header=f"DKIM-Signature: v=1; d=bank.example; s={noise}; b={noise}\n"
            f"ARC-Seal: i=1; b={noise}\nX-Track-Id: {noise}\n"
            f"Authentication-Results: mx.example; dkim=pass header.b={noise}; spf=fail\n",
        )

    assert tokens(signed("abc/def")) == tokens(signed("Zq9+uvw"))
    assert {"dkim:bank.example", "auth:dkim=pass", "auth:spf=fail"} <= tokens(signed("a"))


def test_one_link_and_an_image():
    raw = mail(
        '<a href="http://deal.example/x"><img src="http://cdn.example/a.png"></a>', kind="text/html"
    )
    assert {"url:deal.example", "url:cdn.example", "html:img.src"} <= tokens(raw)


def test_the_number_of_tokens_is_limited():
    text = "".join(chr(0x4E00 + n % 20_000) + chr(0x4E00 + n % 19_997) for n in range(90_000))
    assert len(tokens(mail(text))) == limits.TOKENS


anything = st.text(st.characters() | st.sampled_from('aA1 .-"\\\n가中\ud800'), max_size=200)


@given(anything, anything, st.booleans())
def test_any_text_gives_distinct_lines_that_need_no_escaping(prefix, text, punctuation):
    writer = TokenWriter(50)
    writer.words(prefix, text, pairs=True, punctuation=punctuation)
    writer.shape(prefix, text)
    writer.add(prefix, [text])
    lines = writer.take().decode().split("\n")[:-1]
    assert len(set(lines)) == len(lines) <= 50
    assert all(line and json.loads(f'"{line}"') == line for line in lines)


@given(st.lists(st.text("abC", min_size=1, max_size=24), max_size=30))
def test_plain_words_come_out_as_they_went_in(words):
    writer = TokenWriter(100, repeats=True)
    writer.words("", ", ".join(words))
    assert writer.take().decode().split() == [word.lower() for word in words]


@given(st.text("ab \n", max_size=50))
def test_measure_counts_a_run_of_spaces_as_one(text):
    assert measure(text, 100) == (len(text), len(" ".join(text.split())))


@given(st.text(st.sampled_from("ab \n\xa0é") | st.just("\u3000"), max_size=80), st.integers(0, 60))
def test_measure_stops_after_the_word_that_reaches_the_length(text, wanted):
    def length(stop):
        return len(re.sub(r"\s+", " ", text[:stop].lstrip()))

    ends = (at for at, c in enumerate(text) if c.isspace() and length(at) >= wanted)
    stop = next(ends, len(text))
    assume(length(stop) < wanted + 64)
    assert measure(text, wanted) == (stop, len(" ".join(text[:stop].split())))


@given(st.text("ab \n", max_size=50), st.integers(0, 30))
def test_measuring_from_the_end_is_measuring_the_reverse(text, wanted):
    assert measure(text, wanted, True) == measure(text[::-1], wanted)


@pytest.mark.parametrize("letters", ["ab", "abcdefgh", "é𐐨ж"])
def test_a_long_text_gives_each_word_and_pair_once(letters):
    generator = random.Random(0)
    words = [
        "".join(generator.choices(letters, k=generator.choice([1, 3, 6, 24]))) for _ in range(9000)
    ]
    prefix = "𐐨" * 63 + ":"
    writer = TokenWriter(10**6)
    writer.words(prefix, " ".join(words), pairs=True)
    writer.add(prefix, words)
    expected = [words[0], *(token for a, b in pairwise(words) for token in (f"{a} {b}", b))]
    assert writer.take().decode().splitlines() == [prefix + t for t in dict.fromkeys(expected)]


@given(st.lists(st.text("aé-", min_size=1, max_size=70), max_size=6, unique=True))
def test_the_order_of_fields_is_each_name_with_the_next(names):
    writer = TokenWriter(100)
    write_header(writer, {name: [""] for name in names}, [])
    pairs = dict.fromkeys(f"{first} {second}"[:64] for first, second in pairwise(names))
    assert re.findall("(?m)^order:(.*)", writer.take().decode()) == list(pairs)


@given(st.lists(st.sampled_from(["by", "id", "host", ";", " ", " ", " id "]), max_size=10))
def test_a_route_is_without_its_identifier_and_date(pieces):
    received, writer, expected = "".join(pieces), TokenWriter(100), TokenWriter(100)
    write_header(writer, {"received": [received]}, [])
    expected.add("header:", ["received"])
    expected.words(
        "received:", re.sub(" id [^ ]*", "", received.strip().split(";")[0], count=1), True
    )
    assert writer.take() == expected.take()


@given(st.lists(st.sampled_from(["+", "-", "0100", "7", " ", "a", "_", "(", "٣"]), max_size=8))
def test_the_zone_of_a_date(pieces):
    date, writer = "".join(pieces), TokenWriter(100)
    write_header(writer, {"date": [date]}, [])
    zones = re.findall("(?m)^zone:(.*)", writer.take().decode())
    assert zones == re.findall(r"[+-]\d{4}\b", date)[:1]


def test_a_model_of_the_first_tokenizer_still_scores_sensibly():
    """The figures are those of the first release, which wrote the model."""
    files = sorted((ROOT / "corpora" / "sample" / "new").glob("*.eml"))
    with Table(str(ROOT / "tests" / "format-1" / "model.json")) as table:
        cases = [Case(tokenize(parse(file.read_bytes())), {}) for file in files]
        given = [table.load().judge(case).probability for case in cases]
    assert given == pytest.approx([0.4165, 0.9513, 0.1657, 0.9648], abs=0.05)
