"""Strings that try a tokenizer, the same on each run."""

import random
import unicodedata
from collections.abc import Sequence

SAMPLE = """the The THE quick tokenizer unaffable don't DON'T I'm we've they'LL it'S he'd 'tis o'clock it’s x'ſ
naïve Café ÅNGSTRÖM Straße ẞ İstanbul ıI ǅ ΟΔΥΣΣΕΥΣ σοφός Привет ЁЖ йод שָׁלוֹם مَرْحَبًا नमस्ते क़ि বাংলা தமிழ் สวัสดี
你好世界 豈 𠀀𪜀 こんにちは ｶﾞ がぎ 한국어 Việt ﬁﬂ Ｆｕｌｌ ﷺ Å Ω 0
7 42 2024 1234567890 3.14159 1,000,000 1e-9 0x1F ٣٤٥ ४२ ½ x² Ⅻ ①
😀 👍🏽 👨‍👩‍👧‍👦 🇩🇪 ❤️ 1️⃣ 𝔘𝔫𝔦 $9.99 €5 50% a@b.c https://example.com/a?b=c#d snake_case camelCase ##ing f(x)->y[0];
std::vector<int>{} </div> "quoted" «so» ¿qué? ... … — -- != <= `~^| \\n ≠ Ġ Ċ"""
WORDS = SAMPLE.split()
SPACES = [*" " * 12, "", "", "", "  ", "    ", "\n", "\n\n", "\r\n", " \n ", "\t", "\r"]
# White space of all kinds, characters that only look so, and control characters.
ODD = (
    "\x0b\x0c\x85\xa0\u1680\u2000\u2009\u2028\u2029\u202f\u205f\u3000\x1c\x1f\u180e\u200b\u200d\u2060\ufeff\xad"
    "\x00\x01\x04\x08\x1b\x7f\x9f\u202e\ue000\ufffd\uffff\U000e0001\U0010ffff"
)
# Marks of several classes, and the letters of Korean, which compose by a rule.
MARKS = "\u0301\u0308\u0316\u0323\u0327\u0338\u0345\u05b4\u093c\u094d\u0903\u20dd\u3099\u1100\u1161\u11a7\u11a8가"


def settled_characters() -> list[str]:
    """The characters of Unicode 3.2 that kept their category. On later ones, the libraries' tables differ in age."""
    first = unicodedata.ucd_3_2_0
    characters = (chr(code) for code in range(0x1D800) if not 0x3500 < code < 0xD700)
    return [c for c in characters if first.category(c) == unicodedata.category(c) not in ("Cn", "Cs", "Co")]


def varied_strings(count: int, special: Sequence[str]) -> list[str]:
    """`special` are tokens to mix in: whole, cut short, and in capitals."""
    draw = random.Random(1)
    characters = settled_characters()

    def piece() -> str:
        kind = draw.random()
        if kind < 0.55:
            return draw.choice(WORDS)
        if kind < 0.65:
            return "".join(draw.choices(ODD + " \n", k=draw.randint(1, 3)))
        if kind < 0.73:
            return draw.choice(WORDS) + "".join(draw.choices(MARKS, k=draw.randint(1, 4)))
        if kind < 0.85:
            return "".join(draw.choices(characters, k=draw.randint(1, 4)))
        if kind < 0.91:
            return "".join(chr(draw.randint(32, 126)) for _ in range(draw.randint(1, 8)))
        if kind < 0.99:
            token = draw.choice(special)
            return draw.choice([token, token, token, token[:-1], token.upper()])
        return draw.choice(["a", "ab", " ", "\n", "9", "=", "é", "中", " \t"]) * draw.choice(
            [17, 50, 99, 100, 101, 300]
        )

    strings = [
        draw.choice(["", *SPACES[10:]]) + "".join(piece() + draw.choice(SPACES) for _ in range(draw.randint(1, 8)))
        for _ in range(count - 1)
    ]
    return ["", *strings]
