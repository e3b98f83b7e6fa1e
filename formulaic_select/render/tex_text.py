"""Any text as LaTeX that prints it as typed, in pdflatex's default font encoding."""

import re
import unicodedata

from .page import one_line

WIDEST_UNBROKEN = 13  # ems

LETTER_NAMES = (
    "alpha beta gamma delta varepsilon epsilon zeta eta theta vartheta iota kappa lambda mu mu nu "
    "xi pi rho sigma varsigma tau upsilon varphi phi chi psi omega Gamma Delta Theta Lambda Xi Pi "
    "Sigma Upsilon Phi Psi Omega"
)
GREEK = zip("αβγδεϵζηθϑικλμµνξπρσςτυφϕχψωΓΔΘΛΞΠΣΥΦΨΩ", LETTER_NAMES.split(), strict=True)
MATHS = {
    "−": "-", "±": r"\pm", "×": r"\times", "÷": r"\div", "·": r"\cdot", "≤": r"\leq",
    "≥": r"\geq", "≠": r"\neq", "≈": r"\approx", "∞": r"\infty", "→": r"\rightarrow",
    "°": r"^\circ", "√": r"\surd", "∆": r"\Delta", "⁻": "^-", "⁺": "^+", "ο": "o",
    **{letter: f"\\{name}" for letter, name in GREEK},
    **{letter: f"^{digit}" for digit, letter in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{letter: f"_{digit}" for digit, letter in enumerate("₀₁₂₃₄₅₆₇₈₉")},
}  # fmt: skip
COMMANDS = {
    "%": r"\%", "&": r"\&", "#": r"\#", "{": r"\{", "}": r"\}", "$": r"{\char36}",
    "[": "{[}", "]": "{]}", "*": "{*}", "\\": r"\textbackslash{}", "|": r"\textbar{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}", "\xa0": "~",
    "_": r"\_",
    # The roman font has no such characters.
    **{character: rf"\texttt{{\char{ord(character)}}}" for character in '~^"'},
    **{letter: f"${maths}$" for letter, maths in MATHS.items()},
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)),
    **{letter: letter for letter in "ßæÆœŒøØłŁı¡¿–—‘’“”…§¶†£€¥¢©®™‰½¼¾ºª•"},
    **{letter: rf"{{\fontencoding{{T1}}\selectfont {letter}}}" for letter in "ąĄęĘįĮųŲðÐþÞđĐ«»„"},
}  # fmt: skip
# The roman font draws an underscore as a rule, which cannot be copied or searched for.
TRUE_UNDERSCORE = r"\protected\def\_{\texttt{\char95}}"
COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0326\u0327"
ACCENTS = dict(zip(COMBINING, "`'^~=u.\"rHvdcc", strict=True))

IN_NUMBERS = {"−": "-", ",": "{,}", " ": r"\,", "%": r"\%", "∞": r"\infty", "<": "{<}"}
# In ems of Computer Modern, where a digit is half of one. An "e" is printed as "×10".
NUMBER_WIDTHS = {
    **dict.fromkeys(".,[]", 0.28), **dict.fromkeys("()", 0.39), **dict.fromkeys("−-<", 0.78),
    " ": 0.17, "*": 0.46, "%": 0.84, "∞": 1.0, "e": 1.8,
}  # fmt: skip


def escape(text: str) -> str:
    words = unicodedata.normalize("NFC", one_line(text)).split(" ")
    joined = " ".join(map(_word, words))
    return re.sub(r"([-'$])(?=\1)", r"\1{}", joined)  # doubled, these mean something else


def width(text: str) -> float:
    """An upper estimate of a text's width, in ems."""
    return sum(map(_character_width, text))


def maths(number: str) -> str:
    """A formatted number, or part of one, with true minus signs and powers of ten."""
    number = re.sub(r"e\+?([−-]?)0*(\d+)", r"{\\times}10^{\1\2}", number)
    return f"${number.translate(str.maketrans(IN_NUMBERS))}$" if number else ""


def maths_width(number: str) -> float:
    """A close upper estimate of a number's width, in ems."""
    return sum(NUMBER_WIDTHS.get(character, 0.505) for character in number)


def _word(word: str) -> str:
    between = r"\allowbreak{}" if width(word) > WIDEST_UNBROKEN else ""
    return between.join(map(_character, word))


def _character(character: str) -> str:
    if character in COMMANDS or character.isascii():
        return COMMANDS.get(character, character)
    base, *marks = list(unicodedata.normalize("NFD", character))
    printable = base.isalpha() and (base.isascii() or base in COMMANDS)
    if printable and marks and set(marks) <= set(ACCENTS):
        letter = r"\i" if base == "i" else _character(base)
        for mark in marks:
            letter = f"\\{ACCENTS[mark]}{{{letter}}}"
        return letter
    # pdflatex has no font for it. XeLaTeX and LuaLaTeX may have.
    return rf"\ifdefined\Umathcode{{}}{character}\else{{[}}U+{ord(character):04X}{{]}}\fi{{}}"


def _character_width(character: str) -> float:
    if character in " .,:;!'|()[]fijlrt-":
        return 0.4
    if character.isascii() and (character.isdigit() or character.islower() or character in "*_"):
        return 0.85 if character in "mw" else 0.55
    if r"\Umathcode" in _character(character):
        return 5.5
    return 1.05 if character in "MW—…‰ÆŒ™©®" else 0.82
