"""Undoing the ways to write a word so that people can read it and filters cannot."""

import re
import unicodedata
from typing import Literal

from spamnb.features._words import may_be_spaced, unusual_characters
from spamnb.mail.invisible import BLANK, INVISIBLE

# Circled, full-width, mathematical and squared letters.
_FANCY = "[\u24b6-\u24e9\uff21-\uff3a\uff41-\uff5a\U0001d400-\U0001d7ff\U0001f130-\U0001f149]"
_LOOK_ALIKES = "аеорсухіјѕԁһԛԝӏАВЕКМНОРСТХУІЈЅοαινρυκΑΒΕΖΗΙΚΜΝΟΡΤΥΧ"
_LATIN_TWINS = "aeopcyxijsdhqwlABEKMHOPCTXYIJSoaivpukABEZHIKMNOPTYX"
_SMALL_CAPITALS = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡʏᴢ"
# Letters of Kazakh and of Navajo, which stand in for the two that few fonts have.
_SMALL_STAND_INS = "ғǫ"
_FINAL_CONSONANTS = "ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ"


def undisguise(text: str, tricks: list[str]) -> str:
    """The text in plain letters. The disguises that it wore are added to `tricks`."""
    text = text.replace("\u00a0", " ")
    # These patterns are slow to compile and to run, so each waits for a character of its block.
    others, blocks = unusual_characters(text)
    if blocks <= {0} and others.isprintable():
        return text
    for blank in BLANK:
        text = text.replace(blank, " ")
    if re.search(f"[{INVISIBLE}]", others):
        if re.search(rf"[{INVISIBLE}](?<=[^\W\u0600-\u0dff].)[{INVISIBLE}]*+\w", text):
            tricks.append("invisible-character")
        text = re.sub(f"[{INVISIBLE}]", "", text)
    if blocks & {0x24, 0xFF, 0x1D4, 0x1D5, 0x1D6, 0x1D7, 0x1F1} and re.search(_FANCY, others):
        tricks.append("fancy-letters")
    if blocks & {0x02, 0x1D, 0xA7} and not set(others).isdisjoint(_SMALL_CAPITALS):
        text = _without_small_capitals(text, tricks)
    if 0x31 in blocks:
        text, spelled = re.subn(r"([ㄱ-ㅎ][ㅏ-ㅣ])(?:([ㄱ-ㅎ])(?![ㅏ-ㅣ]))?", _compose, text)
        if spelled:
            tricks.append("split-syllables")
    text = normalized("NFKC", text)
    if blocks & {0x03, 0x04, 0x05}:
        text = _without_look_alikes(text, tricks)
    return text


def join_spaced_letters(text: str, tricks: list[str]) -> str:
    """As in "f r e e" and "f.r.e.e". Once four letters show it, short words are joined too."""
    if not may_be_spaced(text):
        return text
    letter = "[A-Za-z\u00c0-\u052f]"

    def without_spaces(lone: re.Match[str]) -> str:
        is_trick = re.search(f"{letter}(?: {letter}){{3}}", lone[0])
        return re.sub(r"(?<=\S) (?=\S)", "", lone[0]) if is_trick else lone[0]

    joined = re.sub(r"(?<!\w)\S(?:\s++\S(?!\w)){3,}+", without_spaces, text)
    marked = rf"(?<![^\W_]){letter}([-.*_]){letter}(?:\1{letter}(?![^\W_])){{2,}}+"
    joined = re.sub(marked, lambda word: word[0][::2], joined)
    if joined != text:
        tricks.append("spaced-letters")
    return joined


def normalized(form: Literal["NFC", "NFKC"], text: str) -> str:
    """In pieces, since a long run of accents takes quadratic time."""
    pieces = re.findall(r"(?s).{1,1000}\S{0,50}", text)
    return "".join([unicodedata.normalize(form, piece) for piece in pieces])


def _compose(jamo: re.Match[str]) -> str:
    """One syllable from its letters. NFKC alone would leave the final consonant out."""
    final = _FINAL_CONSONANTS.find(jamo[2] or "?")
    return jamo[1] + (chr(0x11A8 + final) if final >= 0 else jamo[2] or "")


def _without_small_capitals(text: str, tricks: list[str]) -> str:
    """Phonetic script has some of them too, but not three in a row."""
    letters = _SMALL_CAPITALS + _SMALL_STAND_INS
    if not re.search(f"[{letters}]s?[{letters}]s?[{letters}]", text):
        return text
    tricks.append("small-capitals")
    return text.translate(str.maketrans(letters, "abcdefghijklmnopqrstuvwyzfq"))


def _without_look_alikes(text: str, tricks: list[str]) -> str:
    """Write each word that mixes Latin with Cyrillic or Greek in the script that it poses as."""
    to_latin = str.maketrans(_LOOK_ALIKES, _LATIN_TWINS)
    to_cyrillic = str.maketrans("aeopcyxABEKMHOPCTX", "аеорсухАВЕКМНОРСТХ")
    # Where no letter is plainly Cyrillic or Greek, even a word of look-alikes alone is posing.
    is_latin_text = not re.search(
        "[\u0370-\u052f]", unusual_characters(text)[0].translate(to_latin)
    )

    def plain(match: re.Match[str]) -> str:
        word = match[0]
        if not (re.search("[A-Za-z]", word) or (is_latin_text and len(word) > 2)):
            return word
        for twins, other_script in ((to_latin, "[\u0370-\u052f]"), (to_cyrillic, "[A-Za-z]")):
            if not re.search(other_script, word.translate(twins)):
                tricks.append("look-alike-letters")
                return word.translate(twins)
        return word

    return re.sub(r"\b[^\W\u0370-\u052f]*+[\u0370-\u052f]\w*", plain, text)
