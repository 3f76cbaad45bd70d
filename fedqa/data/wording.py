"""When two questions are the same question."""

import re
import unicodedata

_DASHES = re.compile("[\u2010-\u2013\u2212]")
_IDLE = re.compile(r"[`\u00b4]|(?<=\d),(?=\d{3}\b)")  # accents typed as apostrophes; thousands' commas
_MARKS = re.compile(
    r"""(?P<meant>
          (?<=\d) [^\w\s] (?=\d)          # 1:30, 1.5, 1-2
        | (?<![^\s(]) (?:-+\w | \.\d)     # -5, --force, .5
        | (?<!\w) [a-z]{1,2} -+ (?![\w-]) # A-, C--
        )
        | (?P<gap> (?<=\d) [\s,;]+ (?=\d))
        | \W""",
    re.VERBOSE,
)


def wording(question: str) -> str:
    """What duplicates have in common: all but case, spacing and the punctuation of a sentence."""
    plain = unicodedata.normalize("NFKC", _IDLE.sub("", question)).casefold()
    return _MARKS.sub(_kept, _DASHES.sub("-", plain)) or plain


def _kept(mark: re.Match[str]) -> str:
    if mark["gap"]:  # two numbers must not run into one
        return ";"
    # Unicode counts these as punctuation, but C# is not C.
    is_symbol = mark[0] in "#%&*@\\" or unicodedata.category(mark[0][0])[0] in "SM"
    return mark[0] if mark["meant"] or is_symbol else ""
