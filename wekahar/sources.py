"""The files in a folder or an archive, and their text."""

import codecs
import gzip
import io
import os
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from wekahar import limits
from wekahar.errors import DataError, OptionError
from wekahar.text import natural

BLOCK_CHARACTERS = 4_000_000
_BROKEN = (OSError, EOFError, zlib.error, zipfile.BadZipFile, tarfile.TarError, NotImplementedError)


def not_text(name: object, encoding: str | None = None) -> DataError:
    return DataError(
        f"{name} is not {encoding or 'UTF-8'} text. Name its encoding, such as --encoding cp1252 "
        "or --encoding utf-16, or save it as CSV in UTF-8."
    )


def decoded(binary: IO[bytes], encoding: str | None) -> io.TextIOWrapper:
    """Bytes as text. UTF-8 may open with a byte-order mark."""
    try:
        utf8 = codecs.lookup(encoding or "utf-8").name == "utf-8"
        return io.TextIOWrapper(binary, encoding="utf-8-sig" if utf8 else encoding)
    except LookupError:
        raise OptionError(
            f"unknown --encoding '{encoding}'. Give a name such as cp1252, latin-1 or utf-16."
        ) from None


@contextmanager
def reading(name: object, encoding: str | None = None) -> Iterator[None]:
    """Give any failure to read a file the file's name."""
    try:
        yield
    except UnicodeError:
        raise not_text(name, encoding) from None
    except _BROKEN as error:
        reason = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise DataError(f"cannot read {name}: {reason}.") from error


def unzipped(name: str) -> str:
    return name[:-3] if name.lower().endswith(".gz") else name


@dataclass(frozen=True)
class Source:
    """One file, on disk or inside the archive at `path`."""

    name: str
    path: Path
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    encoding: str | None = None  # of its text, if not UTF-8

    @property
    def suffix(self) -> str:
        return PurePosixPath(unzipped(self.name).lower()).suffix

    @property
    def gzipped(self) -> bool:
        return self.name != unzipped(self.name)

    @property
    def packed(self) -> bool:
        return self.path.suffix.lower() in (".zip", ".gz", ".tgz")

    @property
    def location(self) -> str:
        """Its whole path, which goes on through any archive."""
        whole = os.fsencode(self.path.absolute().as_posix()).decode(errors="replace")
        if whole.endswith(f"/{self.name}"):
            return whole
        archive, found, member = self.name.partition(f"{self.path.name}/")
        return f"{whole}/{member if found and whole.endswith(archive + found[:-1]) else self.name}"

    def blocks(self) -> Generator[str]:
        """The text in pieces of whole lines, each line ending in a plain line feed."""
        with reading(self.name, self.encoding), ExitStack() as stack:
            packed: Any = stack.enter_context(self.open())
            binary: Any = gzip.GzipFile(fileobj=packed) if self.gzipped else packed
            text, total = decoded(binary, self.encoding), 0
            while block := text.read(BLOCK_CHARACTERS):
                block += text.readline(limits.LINE_CHARACTERS)
                self._check_lines(block)
                total += len(block)
                if self.gzipped:
                    check_size(self.name, total, packed.tell())
                yield block

    def _check_lines(self, block: str) -> None:
        start = 0
        while len(block) - start > limits.LINE_CHARACTERS:
            start = block.rfind("\n", start, start + limits.LINE_CHARACTERS + 1) + 1
            if not start:
                raise DataError(
                    f"{self.name} has a line of over {limits.LINE_CHARACTERS:,} characters, "
                    "which is the limit. Is it a text table?"
                )

    def read(self) -> str:
        return "".join(self.blocks())


def check_size(name: object, unpacked: int, packed: int) -> None:
    most = min(limits.UNPACKED_BYTES, max(limits.PACKING_FLOOR, limits.PACKING_RATIO * packed))
    if unpacked > most:
        raise DataError(
            f"{name} unpacks to over {most // 2**20:,} MB, the limit for an archive of its size. "
            "If it is sound, unpack it yourself."
        )


def _check_member(archive: object, member: str) -> None:
    if ".." in re.split(r"[/\\]", member) or re.match(r"[/\\]|[A-Za-z]:[/\\]", member):
        raise DataError(f"{archive} holds the path {member}, which leads outside the archive.")


def open_zip(file: Path | IO[bytes], name: object = None) -> zipfile.ZipFile:
    """A zip, once its size and its paths are known to be safe."""
    name = name or file
    with reading(name):
        archive = zipfile.ZipFile(file)
    members = archive.infolist()
    check_size(name, sum(m.file_size for m in members), sum(m.compress_size for m in members))
    for member in members:
        _check_member(name, member.filename)
        if member.flag_bits & 1:
            raise DataError(f"{name} is locked with a password. Unpack it yourself.")
    return archive


def _hidden(name: str) -> bool:
    """Whether a system made it, as Excel does `~$a.xlsx` while `a.xlsx` is open."""
    return any(part.startswith((".", "__MACOSX", "~$")) for part in PurePosixPath(name).parts)


@contextmanager
def _tar_member(path: Path, member: tarfile.TarInfo) -> Iterator[IO[bytes]]:
    with tarfile.open(path) as archive:
        file = archive.extractfile(member)
        assert file
        yield file


def _in_tar(path: Path, prefix: str) -> Iterator[Source]:
    with reading(path), tarfile.open(path) as archive:
        total = 0
        for member in archive:
            total += member.size
            check_size(path, total, path.stat().st_size)
            _check_member(path, member.name)
            if member.isfile() and not _hidden(member.name):
                yield Source(prefix + member.name, path, partial(_tar_member, path, member))


def _in_zip(file: Path | IO[bytes], path: Path, prefix: str, stack: ExitStack) -> Iterator[Source]:
    archive = stack.enter_context(open_zip(file, prefix[:-1] or path))
    for member in archive.infolist():
        name = prefix + member.filename
        if member.is_dir() or _hidden(member.filename):
            continue
        if name.lower().endswith(".zip") and file is path:  # One level of nesting, as UCI uses.
            inner = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            with reading(name), archive.open(member) as packed:
                shutil.copyfileobj(packed, inner)
            yield from _in_zip(inner, path, f"{name}/", stack)
        else:
            yield Source(name, path, partial(archive.open, member))


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    seen.add(folder.resolve())
    with reading(folder):
        paths = [path for path in sorted(folder.iterdir()) if not _hidden(path.name)]
    for path in paths:
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in seen:
            yield from _walk(path, seen)


def file_source(path: Path, name: str = "", encoding: str | None = None) -> Source:
    if not path.is_file():
        raise DataError(f"there is no file {path}. Check the path.")
    shown = os.fsencode(name or path.name).decode(errors="replace")
    return Source(shown, path, lambda: path.open("rb"), encoding)


@contextmanager
def find(root: Path, encoding: str | None = None) -> Iterator[list[Source]]:
    """Every visible file at or under `root`, archives opened, in natural order."""
    found: list[Source] = []
    with ExitStack() as stack:
        for path in _walk(root, set()) if root.is_dir() else [root]:
            name = path.relative_to(root).as_posix() if root.is_dir() else path.name
            prefix = f"{name}/" if root.is_dir() else ""
            if name.lower().endswith(".zip"):
                found += _in_zip(path, path, prefix, stack)
            elif name.lower().endswith((".tar.gz", ".tgz")):
                found += _in_tar(path, prefix)
            else:
                found.append(file_source(path, name))
        found = [replace(source, encoding=encoding) for source in found]
        yield sorted(found, key=lambda source: natural(source.name))
