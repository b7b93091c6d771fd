"""Fetching a public data set once, and checking it before each use."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Collection
from pathlib import Path

lazy import pooch

from wekahar.datasets.description import Dataset
from wekahar.datasets.public import DATASETS
from wekahar.errors import DataError, notice
from wekahar.files import cache_folder, digest, staged
from wekahar.sources import find, reading

MANIFEST = ".sha256.json"


def _intact(folder: Path) -> list[str]:
    """The names of the files in the cache, or none if any has changed."""
    try:
        digests = json.loads((folder / MANIFEST).read_bytes())
        return list(digests) if all(digest(folder / n) == d for n, d in digests.items()) else []
    except OSError, ValueError, AttributeError:
        return []


def needs_download(name: str) -> bool:
    """Whether this names a public data set that is neither on disk nor whole in the cache."""
    public = name in DATASETS and not Path(name).exists()
    return public and not _intact(cache_folder("data") / name)


def fetch(dataset: Dataset, kinds: Collection[str] = ("acc", "gyro")) -> Path:
    """The data set's folder in the cache. `kinds` are those of the sensors that are wanted."""
    folder = cache_folder("data") / dataset.name
    names = _intact(folder)
    if not names:
        _download(dataset, folder)
    elif "gyro" in kinds and not any(re.search(dataset.gyroscopes, name) for name in names):
        try:
            _download(dataset, folder)
        except DataError as error:
            notice(f"the cached {dataset.title} has no gyroscope's files, and {error}")
    return folder


def _download(dataset: Dataset, folder: Path) -> None:
    """WEKAHAR_MIRROR names another server for the archive."""
    file, mirror = dataset.url.rpartition("/")[2], os.environ.get("WEKAHAR_MIRROR")
    url = f"{mirror.rstrip('/')}/{file}" if mirror else dataset.url
    notice(f"downloading {dataset.title} from {url}\nPlease cite: {dataset.citation}")
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        archive = Path(scratch, file)
        try:
            pooch.HTTPDownloader(progressbar=True, timeout=60)(url, str(archive), None)
        except OSError as error:
            raise DataError(
                f"cannot download {dataset.title} ({str(error)[:200]}). Fetch {url} another way, "
                "and give that file or its unpacked folder as the data."
            ) from error
        if dataset.sha256 and (found := digest(archive)) != dataset.sha256:
            raise DataError(
                f"the download of {dataset.title} is damaged, or is not the known archive: its "
                f"SHA-256 is {found}, not {dataset.sha256}. Try again. If you trust {url}, fetch "
                "it another way, and give that file as the data."
            )
        _unpack(dataset, archive, folder)


def _unpack(dataset: Dataset, archive: Path, folder: Path) -> None:
    """Keep the files that we read, and the readmes. Reading them checks the archive's CRCs."""
    with find(archive) as sources, staged(folder) as stage:
        if not dataset.is_in(sources):
            raise DataError(f"the download is not {dataset.title}: its files are not in it.")
        readmes = [source for source in sources if re.search(r"(?i)readme\.txt$", source.name)]
        digests = {}
        for source in [*readmes, *dataset.files(sources)]:
            name = source.name.rpartition(".zip/")[2]
            (stage / name).parent.mkdir(parents=True, exist_ok=True)
            with reading(archive.name), source.open() as packed, (stage / name).open("wb") as file:
                shutil.copyfileobj(packed, file)
            digests[name] = digest(stage / name)
        (stage / MANIFEST).write_text(json.dumps(digests))
