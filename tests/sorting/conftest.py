"""Good mail of a few kinds, each with words and senders of its own."""

import random

import pytest

WORDS = {
    "ham": "lunch tomorrow meeting thanks dinner photos weekend mother draft agenda",
    "Receipts": "order invoice total paid shipped payment receipt card tax parcel",
    "소식지": "이번주 소식 구독 기사 편집자 칼럼 독자 발행 특집 인터뷰",
    "spam": "winner viagra casino prize lottery million pills unclaimed bitcoin jackpot",
}


def letter(kind, number):
    chance = random.Random(f"{kind} {number}")
    words = WORDS[kind].split()
    body = " ".join(chance.choices([*words, "the", "and", "you", "for", "today"], k=40))
    place = list(WORDS).index(kind)
    return (
        f"From: writer{number % 3}@site{place}.example\nTo: me@example.org\n"
        f"Message-ID: <{place}.{number}@example.org>\n"
        f"Subject: {' '.join(chance.sample(words, 3))}\n"
        f"Content-Type: text/plain; charset=utf-8\n\n{body}\n"
    ).encode()


@pytest.fixture
def folders(tmp_path):
    """A Maildir of 30 messages for each kind."""
    found = {kind: tmp_path / "mail" / f"box{place}" for place, kind in enumerate(WORDS)}
    for kind, folder in found.items():
        for part in ("cur", "new", "tmp"):
            (folder / part).mkdir(parents=True)
        for number in range(30):
            (folder / "cur" / f"{folder.name}-{number}:2,S").write_bytes(letter(kind, number))
    return found
