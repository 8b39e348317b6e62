"""`[[j12]]` links between jots. Inside code, the same characters are just text."""

import re
from collections.abc import Iterator, Mapping

from notes.sections import split_blocks

LINK = re.compile(r"\[\[j([0-9]{1,9})(#[^\[\]\n]{1,200})?\]\]")
_CODE_SPAN_OR_LINK = re.compile(rf"``[^\n]{{1,500}}?``|`[^`]*`|{LINK.pattern}")


def _match_links(body: str) -> Iterator[re.Match[str]]:
    for block in split_blocks(body) if "[[j" in body else ():
        if not block.is_code:
            yield from (
                match for match in _CODE_SPAN_OR_LINK.finditer(body, block.start, block.stop) if match[1]
            )


def find_links(body: str) -> list[int]:
    return list(dict.fromkeys(int(match[1]) for match in _match_links(body)))


def renumber_links(body: str, numbers: Mapping[int, int]) -> str:
    pieces, done = [], 0
    for match in _match_links(body):
        if int(match[1]) in numbers:
            pieces += [body[done : match.start(1)], str(numbers[int(match[1])])]
            done = match.end(1)
    return "".join([*pieces, body[done:]])
