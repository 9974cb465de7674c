"""Cut text into words, and count the words by which two texts differ."""

import re
import unicodedata
from functools import lru_cache

from rapidfuzz.distance import OSA, Levenshtein

SLIP = 0.5
"""What a misspelt word counts for, where a wrong word counts 1."""

# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han put no spaces between words.
_UNSPACED = (
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
# Their vowel and tone marks, which stay with the letter before.
_COMBINING = (
    "\u0e31\u0e34-\u0e3a\u0e47-\u0e4e\u0eb1\u0eb4-\u0ebc\u0ec8-\u0ecd\u0f71-\u0fbc"
    "\u102b-\u103e\u17b6-\u17d3\u3099\u309a\uff9e\uff9f"
)
_WIDE_MARKS = "。、！？，；：「」『』（）《》"
_MARKS = re.escape(".,;:!?\"'()[]{}…—–-«»“”‘’„¿¡।॥،؛؟") + _WIDE_MARKS
_LETTER = rf"[^\s{_MARKS}{_UNSPACED}]"
# An apostrophe belongs to its word. So do the sign and separators of a number: -1.5 is not 15.
_WORD = (
    rf"(?:(?<!\w)-?\.?(?=\d))?{_LETTER}+(?:(?:['’]|(?<=\d)[-.,:](?=\d)){_LETTER}+)*"
    rf"|[{_UNSPACED}][{_COMBINING}]*"
)
_WORDS = re.compile(_WORD)
_PIECES = re.compile(rf"[{_MARKS}\s]*+(?:{_WORD})(?:[{_MARKS}\s]*\s|[{_MARKS}]*)|.+", re.DOTALL)
_NEEDS_NO_SPACE = re.compile(rf"[{_UNSPACED}{_WIDE_MARKS}]")


def pieces(text: str) -> list[str]:
    """Each word as it was typed, with its punctuation and the space after it."""
    return _PIECES.findall(text if _NEEDS_NO_SPACE.match(text[-1:]) else text + " ")


def words(text: str) -> list[str]:
    """The words without case or punctuation. In a script without spaces, the characters."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return _WORDS.findall(plain) or plain.split()


def plain(text: str) -> str:
    """What is left to compare once case, punctuation and spacing are set aside."""
    return " ".join(words(text))


@lru_cache(maxsize=1 << 16)
def is_slip(said: str, meant: str) -> bool:
    """Whether two longer words are one keystroke apart. Numbers are never slips."""
    return (
        max(len(said), len(meant)) >= 5
        and OSA.distance(said, meant, score_cutoff=1) == 1
        and not any(map(str.isdigit, said + meant))
    )


def word_errors(said: list[str], meant: list[str]) -> float:
    """Words added, left out or changed."""
    edits = Levenshtein.editops(said, meant)
    slips = sum(e.tag == "replace" and is_slip(said[e.src_pos], meant[e.dest_pos]) for e in edits)
    return len(edits) - slips * (1 - SLIP)


def is_close(answer: str, truth: str, tolerance: float) -> bool:
    """Whether the word errors are at most `tolerance` for each word of the truth."""
    meant = words(truth)
    return word_errors(words(answer), meant) <= tolerance * len(meant) + 1e-9
