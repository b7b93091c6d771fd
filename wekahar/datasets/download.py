"""Fetching a public data set once, and checking it before each use."""

import json
import os
import re
import shutil
import tempfile
from pathlib import Path

from wekahar.datasets.public import Dataset
from wekahar.errors import DataError, notice
from wekahar.files import cache_folder, digest, staged
from wekahar.sources import find, reading

MANIFEST = ".sha256.json"


def _intact(folder: Path) -> bool:
    try:
        digests = json.loads((folder / MANIFEST).read_bytes())
        return bool(digests) and all(digest(folder / n) == d for n, d in digests.items())
    except (OSError, ValueError):
        return False


def fetch(dataset: Dataset) -> Path:
    """The data set's folder in the cache. WEKAHAR_MIRROR names another server for its archive."""
    folder = cache_folder("data") / dataset.name
    if _intact(folder):
        return folder
    import pooch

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
        _unpack(dataset, archive, folder)
    return folder


def _unpack(dataset: Dataset, archive: Path, folder: Path) -> None:
    """Keep the files that we read, and the readmes. Reading them checks the archive's CRCs."""
    with find(archive) as sources, staged(folder) as stage:
        groups = dataset.find(sources)
        if not all(groups):
            raise DataError(f"the download is not {dataset.title}: its files are not in it.")
        readmes = [source for source in sources if re.search(r"(?i)readme\.txt$", source.name)]
        digests = {}
        for source in [*readmes, *(source for group in groups for source in group)]:
            name = source.name.rpartition(".zip/")[2]
            (stage / name).parent.mkdir(parents=True, exist_ok=True)
            with reading(archive.name), source.open() as packed, (stage / name).open("wb") as file:
                shutil.copyfileobj(packed, file)
            digests[name] = digest(stage / name)
        (stage / MANIFEST).write_text(json.dumps(digests))
