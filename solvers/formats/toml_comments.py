"""Keeping the comments above a table's header with that table while a file is edited.

tomlkit counts them as the end of the table before, so they would be deleted with it, and a new key
would land beneath them. They are lifted out of the text, and their header is tagged in their place.
"""

import re

_HEADER = re.compile(r"""[ \t]*\[\[?[ \t]*[A-Za-z_"'][\w."' \t-]*\]\]?[ \t]*(#.*)?""")
_TAG = " #\U0010fffd"  # a character for private use


def lifted(text: str) -> tuple[str, list[str]]:
    """The text without the comments and the blank lines that lead to each header, and those."""
    lines: list[str] = []
    leads: list[str] = []
    for line in text.split("\n"):
        if _HEADER.fullmatch(line):
            start = len(lines)
            while start and lines[start - 1].lstrip().startswith("#"):
                start -= 1
            while start and not lines[start - 1].strip():
                start -= 1
            leads.append("".join(f"{each}\n" for each in lines[start:]))
            del lines[start:]
            line += f"{_TAG}{len(leads) - 1}"
        lines.append(line)
    return "\n".join(lines), leads


def restored(text: str, leads: list[str]) -> str:
    """With each lead above its own header again, and a blank line above each new header."""
    lines: list[str] = []
    for line in text.split("\n"):
        header, tagged, number = line.partition(_TAG)
        if tagged or _HEADER.fullmatch(line):
            while lines and not lines[-1].strip():
                lines.pop()
            line = (leads[int(number)] if tagged else "\n" * bool(lines)) + header
        lines.append(line)
    return "\n".join(lines)
