# SPDX-License-Identifier: GPL-2.0
"""
A YAML file as maps, lists and text, each of which knows where it was written.
YAML's own types are left out: they would make False of "off" and 8 of "010".
"""

import re
from typing import Any, Callable, Container, Mapping, TypeVar

import yaml
from bs4.dammit import UnicodeDammit

from ..errors import LabError, Mistake, Place, suggest

T = TypeVar("T")

MERGE_TAG = "tag:yaml.org,2002:merge"
MAX_VALUES, MAX_CHARACTERS, MAX_DEPTH = 500_000, 20_000_000, 40
REFERENCE = re.compile(r"\$(\$?)\{([^}]*)\}")


class Text(str):
    place: Place

    @staticmethod
    def at(place: Place, value: str) -> "Text":
        text = Text(value)
        text.place = place
        return text

    def parsed(self, parse: Callable[[str], T]) -> T:
        try:
            return parse(self)
        except ValueError as error:
            raise Mistake(self.place, str(error)) from None


class Seq(list[Any]):
    def __init__(self, place: Place, items: Any = ()) -> None:
        super().__init__(items)
        self.place = place


class Map(dict[Any, Any]):
    def __init__(self, place: Place, items: Any = ()) -> None:
        super().__init__(items)
        self.place = place

    def read(self, key: str, parse: Callable[[str], T], default: T) -> T:
        text: Text | None = self.get(key)
        return default if text is None else text.parsed(parse)

    def part(self, key: str) -> "Map":
        return self.get(key) or Map(self.place.inside(key))

    def need(self, key: str, why: str) -> Any:
        if key not in self:
            raise Mistake(self.place, f'"{key}" is missing; {why}')
        return self[key]

    def refuse(self, keys: Container[str], what: str) -> None:
        for key, value in self.items():
            if key in keys:
                raise Mistake(value.place, f'{what} takes no "{key}"; leave it out')


def listed(value: Any) -> list[Any]:
    """Where a list may stand, so may one item, or nothing."""
    return value if isinstance(value, Seq) else [value] if value else []


def decode(data: bytes) -> str:
    text = UnicodeDammit(data, user_encodings=["utf-8"]).unicode_markup or ""
    # A page in a browser indents with spaces that do not break.
    text = text.removesuffix("\x1a").replace("\xa0", " ")
    return "\n".join(line.rstrip(" \t") for line in re.split("\r\n|\r|\n", text))


class _Builder:
    def __init__(self, with_lines: bool) -> None:
        self.with_lines = with_lines
        self.values = self.characters = 0

    def line(self, node: yaml.Node) -> int:
        return int(node.start_mark.line) + 1 if self.with_lines else 0

    def build(self, node: yaml.Node, place: Place, depth: int = 0) -> Any:
        self.values += 1
        self.characters += len(place.key) + len(node.value)
        if depth > MAX_DEPTH:
            raise Mistake(place._replace(key=""), f"this is nested more than {MAX_DEPTH} deep; "
                          "remove any alias that contains itself")
        if self.values > MAX_VALUES or self.characters > MAX_CHARACTERS:
            raise Mistake(place._replace(key=""),
                          f"with its aliases filled in, this has more than {MAX_VALUES:,} values "
                          f"or {MAX_CHARACTERS:,} characters; repeat less")
        if isinstance(node, yaml.MappingNode):
            return self.mapping(node, place, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            return Seq(place, (self.build(item, place.inside(n, self.line(item)), depth + 1)
                               for n, item in enumerate(node.value)))
        if not node.value and not getattr(node, "style"):
            return Map(place)
        if "\0" in node.value:
            raise Mistake(place, "there is a NUL character in this; remove it")
        return Text.at(place, node.value)

    def mapping(self, node: yaml.MappingNode, place: Place, depth: int) -> Map:
        own, merged = Map(place), Map(place)
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise Mistake(place, "a key must be plain text; quote what has { or [ in it")
            here = place.inside(key.value, self.line(key))
            if key.tag == MERGE_TAG:
                for other in reversed(listed(self.build(value, place, depth))):
                    if not isinstance(other, Map):
                        raise Mistake(here, "only keys and values can be merged; write <<: *NAME")
                    merged.update(other)
            elif key.value in own:
                raise Mistake(here, f"this key is also on line {own[key.value].place.line}; "
                              "keep one")
            else:
                own[Text.at(here, key.value)] = self.build(value, here, depth)
        merged.update(own)
        return merged


def _syntax_hint(text: str, error: yaml.MarkedYAMLError, line: int) -> str:
    written = "".join(text.split("\n")[line - 1:line])
    if "\t" in written:
        return "YAML takes no tabs; use spaces"
    if written.startswith("```"):
        return "remove the lines of ``` around it"
    if title := re.match(r"(?:\s|#.*\n)*+(\w[^:\n]*)\n", text):
        return f'"{title[1]:.40}" has no ":"; add it, or put # before a title'
    if re.search(r"[\[{].*\$\{", written):
        return "within [ ] or { }, put a value with ${...} in quotes"
    if "alias" in f"{error.context} {error.problem}":
        return "put a value that starts with * in quotes"
    return 'check the indentation, and put a value that has ": " in it in quotes'


def parse(text: str, place: Place, with_lines: bool = True) -> Any:
    try:
        node = yaml.compose(text, Loader=yaml.SafeLoader)  # type: ignore[no-untyped-call]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        began = f", {error.context} from line {error.context_mark.line + 1}" \
            if error.context_mark else ""
        raise Mistake(place._replace(line=line * with_lines),
                      f"{error.problem}{began}; {_syntax_hint(text, error, line)}") from None
    except yaml.reader.ReaderError as error:
        raise Mistake(place._replace(line=text.count("\n", 0, error.position) + 1),
                      "there is a control character here; save the file as UTF-8 text") from None
    except RecursionError:
        raise Mistake(place, "this is nested too deeply to be a scenario") from None
    return _Builder(with_lines).build(node, place) if node else Map(place)


def load(path: str) -> Any:
    try:
        with open(path, "rb") as file:
            return parse(decode(file.read()), Place(path, 1))
    except OSError as error:
        raise LabError(f"cannot read {path}: {error.strerror}") from None


def transform(value: Any, change: Callable[[Text], Text] = lambda text: text) -> Any:
    """A copy, with every value but no key changed."""
    if isinstance(value, Map):
        return Map(value.place, ((key, transform(item, change)) for key, item in value.items()))
    if isinstance(value, Seq):
        return Seq(value.place, (transform(item, change) for item in value))
    return change(value)


def substitute(value: Any, params: Mapping[str, str]) -> Any:
    """${NAME} is a parameter, and $${NAME} is the text ${NAME}."""
    added = 0

    def change(text: Text) -> Text:
        def lookup(match: re.Match[str]) -> str:
            nonlocal added
            if match[1]:
                return match[0][1:]
            if match[2] not in params:
                raise Mistake(text.place, f'"{match[2]}" is not under "params" (for the text '
                              f"itself, write ${match[0]}); {suggest(match[2], params)}")
            if (added := added + len(params[match[2]])) > MAX_CHARACTERS:
                raise Mistake(text.place, "with its parameters filled in, the file has more than "
                              f'{MAX_CHARACTERS:,} characters; shorten "{match[2]}"')
            return params[match[2]]
        return Text.at(text.place, REFERENCE.sub(lookup, text))
    return transform(value, change)


def assign(root: Map, path: Text, value: Any) -> None:
    """Set what a path such as topology.links.0.cable names."""
    steps = path.split(".")
    holder: Any = root
    for depth, step in enumerate(steps):
        key: Text | int = Text.at(path.place, step)
        above = ".".join(steps[:depth])
        if isinstance(holder, Seq):
            if not step.isdecimal() or int(step) >= len(holder):
                raise Mistake(path.place, f'{above} is a list; in place of "{step}", write a '
                              f"number from 0 to {len(holder) - 1}")
            key = int(step)
        elif isinstance(holder, Map):
            holder.setdefault(key, Map(path.place))
        else:
            raise Mistake(path.place, f'{above} is one value and has no "{step}"; set {above}')
        if depth == len(steps) - 1:
            holder[key] = transform(value)
        holder = holder[key]
