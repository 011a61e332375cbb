"""The examples and links in a page of the manual."""

import re
import shlex
from dataclasses import dataclass
from itertools import groupby

from markdown_it import MarkdownIt

SHELLS = ("console", "sh", "bash")
VARIABLE = re.compile(r"\w+=")


@dataclass
class Block:
    language: str
    text: str
    place: str
    mark: str
    """The comment on the line above the fence: `exact`, `not run` or nothing."""

    @property
    def file_name(self):
        named = re.match(r"# ([\w.-]+\.(py|toml))\n", self.text)
        return named and named[1]

    def commands(self):
        """Each command line, with the output that is shown for it."""
        if self.language not in SHELLS:
            return []
        text = self.text.replace("\\\n", " ")
        if self.language != "console":
            return [(line, "") for line in text.splitlines()]
        return [tuple(part.split("\n", 1)) for part in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page):
    lines = ["", *page.read_text(encoding="utf-8").split("\n")]
    for token in tokens(page):
        if token.type == "fence":
            mark = re.fullmatch(r"<!-- (exact|not run) -->", lines[token.map[0]].strip())
            yield Block(token.info, token.content, f"{page.name}:{token.map[0] + 1}", mark[1] if mark else "")


def programs(line):
    """The words of each program that a shell line starts, without variables or `scripts/run` in front."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    for is_operator, group in groupby(lexer, lambda word: set(word) <= set(lexer.punctuation_chars)):
        words = list(group)
        while words and VARIABLE.match(words[0]):
            del words[0]
        if words and not is_operator:
            yield words[1:] if words[0] == "scripts/run" and words[1:] else words


def links(page):
    for token in tokens(page):
        for child in token.children or ():
            target = child.attrs.get("href") or child.attrs.get("src")
            if target and not re.match(r"\w+:", target):
                yield target


def anchors(page):
    found = tokens(page)
    titles = (found[place + 1].content for place, token in enumerate(found) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def matches(shown, printed):
    """Spacing may differ, and a line of three dots stands for any lines."""

    def lines(text):
        return [" ".join(line.split()) for line in text.splitlines() if line.strip()]

    pattern = "".join(r"(.*\n)*" if line == "..." else re.escape(line) + "\n" for line in lines(shown))
    return re.fullmatch(pattern, "".join(line + "\n" for line in lines(printed))) is not None
