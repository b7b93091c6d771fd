"""The language of --pattern: fields between literal text, and every way that a path fills them."""

import difflib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from wekahar.errors import unknown
from wekahar.io import devices
from wekahar.io.text.columns import words

PATH_ROLES = ("subject", "activity", "position", "sensor", "site")
_WORD = r"[^\W_]+"
_SHAPES = {"word": _WORD, "digits": r"\d+", "letters": r"[^\W\d_]+", "shortest": "", "longest": ""}

PathRoles = dict[str, str]  # the text of each role


@dataclass(frozen=True)
class Field:
    """`{name:shape}`, or `*`, which has no name."""

    name: str = ""
    role: str | None = None
    shape: str = ""

    def __str__(self) -> str:
        if self.shape:
            return f"{{{self.name}:{self.shape}}}"
        return f"{{{self.name}}}" if self.name else "*"

    def takes(self, text: str) -> bool:
        if count := re.fullmatch(r"(\d+)words?", self.shape):
            return len(re.findall(_WORD, text)) == int(count[1])
        if form := _SHAPES.get(self.shape):
            return bool(re.fullmatch(form, text))
        return bool(text) or not self.role


def _role(name: str) -> str | None:
    """The role of a name in braces: `{user}` is the subject, and `{trial}` has none."""
    for role in ("subject", "activity"):
        if re.fullmatch(devices.ROLE_NAMES[role], words(name)):
            return role
    if name.lower() in PATH_ROLES:
        return name.lower()
    if difflib.get_close_matches(name, PATH_ROLES[:4], cutoff=0.8):
        raise unknown("name in --pattern", name, PATH_ROLES)
    return None


def _field(text: str) -> Field:
    name, _, shape = text.strip("{}*").partition(":")
    if shape and shape not in _SHAPES and not re.fullmatch(r"\d{1,2}words?", shape):
        raise unknown("shape in --pattern", shape, [*_SHAPES, "2words"])
    return Field(name, _role(name), shape)


@dataclass(frozen=True)
class Template:
    pieces: tuple[str | Field, ...]

    @classmethod
    def parse(cls, pattern: str) -> Template:
        parts = re.split(r"(\{[\w:]*\}|\*+)", pattern.replace("\\", "/").removeprefix("./"))
        pieces = [_field(part) if index % 2 else part for index, part in enumerate(parts)]
        return cls(tuple(piece for piece in pieces if piece))

    def __str__(self) -> str:
        return "".join(map(str, self.pieces))

    @property
    def fields(self) -> list[Field]:
        return [piece for piece in self.pieces if isinstance(piece, Field)]

    @property
    def roles(self) -> set[str]:
        return {field.role for field in self.fields if field.role}

    def folders(self) -> list[list[Field]]:
        """The fields in each folder's name, and last those in the file's."""
        levels: list[list[Field]] = [[]]
        for piece in self.pieces:
            if isinstance(piece, Field):
                levels[-1].append(piece)
            else:
                levels += [[] for _ in range(piece.count("/"))]
        return levels

    def shaped(self, shapes: Mapping[str, str]) -> Template:
        """With these shapes for these roles."""
        return Template(
            tuple(
                replace(piece, shape=shapes[piece.role])
                if isinstance(piece, Field) and piece.role and piece.role in shapes
                else piece
                for piece in self.pieces
            )
        )

    def splits(self, path: str) -> list[PathRoles]:
        """Every way to fill the roles from the end of a path.

        The first has the shortest subject, and then gives the activity the spare words.
        """
        text = "/".join(path.split("/")[-len(self.folders()) :])
        states: list[tuple[int, PathRoles]] = [(0, {})]
        for index in range(len(self.pieces)):
            steps = (step for state in states for step in self._steps(index, text, *state))
            states = list({(end, *split.values()): (end, split) for end, split in steps}.values())
        found = [split for end, split in states if end == len(text)]
        for field in self.fields:
            if found and field.role and field.shape in ("shortest", "longest"):
                extreme = min if field.shape == "shortest" else max
                length = extreme(len(split[field.role]) for split in found)
                found = [split for split in found if len(split[field.role]) == length]
        return sorted(found, key=lambda s: (len(s.get("subject", "")), -len(s.get("activity", ""))))

    def _steps(
        self, index: int, text: str, start: int, split: PathRoles
    ) -> Iterator[tuple[int, PathRoles]]:
        """Where a piece that begins at `start` can end, with the roles filled so far."""
        piece = self.pieces[index]
        if isinstance(piece, str) or piece.role in split:
            wanted = piece if isinstance(piece, str) else split[piece.role or ""]
            if text[start : start + len(wanted)].lower() == wanted.lower():
                yield start + len(wanted), split
            return
        for end in self._ends(index, text, start):
            if piece.takes(text[start:end]):
                yield end, split | {piece.role: text[start:end]} if piece.role else split

    def _ends(self, index: int, text: str, start: int) -> list[int]:
        slash = text.find("/", start)
        last = len(text) if slash < 0 else slash
        if index + 1 == len(self.pieces):
            return [last]
        following = self.pieces[index + 1]
        if isinstance(following, str):
            first = following[0].lower()
            return [end for end in range(start, last + 1) if text[end : end + 1].lower() == first]
        # With nothing between two fields, the first ends where letters meet digits.
        edges = re.finditer(r"(?<=\D)(?=\d)|(?<=\d)(?=\D)", text[start:last])
        ends = [start + edge.start() for edge in edges]
        if self._free(index):
            return [start, *ends]
        return [*ends, last] if self._free(index + 1) else ends

    def _free(self, index: int) -> bool:
        """Whether a piece may be empty."""
        piece = self.pieces[index]
        return isinstance(piece, Field) and not piece.role
