"""Keeping the comments above a table's header with that table while a file is edited.

tomlkit counts them as the end of the table before, so they would be deleted with it, and a new key
would land beneath them. They are taken out of the text, and their header is tagged in their place.
"""

import re

# Matches a whole line that is a [table] or an [[array of tables]] header.
_HEADER = re.compile(r"""[ \t]*\[\[?[ \t]*[A-Za-z_"'][\w."' \t-]*\]\]?[ \t]*(#.*)?""")
# Starts the comment that tags a header with its number. The character is one for private use.
_TAG = " #\U0010fffd"


def detach_header_comments(text: str) -> tuple[str, list[str]]:
    """Take out the comments, and the blank lines before them, above each header.

    Returns the remaining text with its headers tagged, and what was taken from above each one.
    """
    lines: list[str] = []
    comments: list[str] = []
    for line in text.split("\n"):
        if _HEADER.fullmatch(line):
            start = len(lines)
            while start and lines[start - 1].lstrip().startswith("#"):
                start -= 1
            while start and not lines[start - 1].strip():
                start -= 1
            comments.append("".join(f"{above}\n" for above in lines[start:]))
            del lines[start:]
            line += f"{_TAG}{len(comments) - 1}"
        lines.append(line)
    return "\n".join(lines), comments


def restore_header_comments(text: str, comments: list[str]) -> str:
    """Put each tagged header's comments above it again, and a blank line above each new one."""
    lines: list[str] = []
    for line in text.split("\n"):
        header, tag, number = line.partition(_TAG)
        if tag or _HEADER.fullmatch(line):
            while lines and not lines[-1].strip():
                lines.pop()
            if tag:
                line = comments[int(number)] + header
            elif lines:
                line = "\n" + header
        lines.append(line)
    return "\n".join(lines)
