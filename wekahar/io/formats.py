"""The one table from suffixes to readers. To add a format, write a reader and give it a row."""

from dataclasses import dataclass
from importlib import import_module

from wekahar.errors import DataError
from wekahar.io.reading import Reader
from wekahar.sources import Source


@dataclass(frozen=True)
class Format:
    """`module` has a function `read(source, reading)`, which yields chunks."""

    name: str
    module: str
    suffixes: tuple[str, ...]

    @property
    def read(self) -> Reader:
        reader: Reader = import_module(self.module).read
        return reader


TEXT = Format("text", "wekahar.io.text.reader", (".csv", ".tsv", ".txt", ".dat", ".tab"))
WORKBOOK = Format("workbook", "wekahar.io.sheets", (".xlsx", ".xlsm", ".xls"))
PARQUET = Format("Parquet", "wekahar.io.parquet", (".parquet", ".pq"))
FORMATS = (
    TEXT,
    Format("Axivity", "wekahar.io.binary.axivity", (".cwa",)),
    Format("GENEActiv", "wekahar.io.binary.geneactiv", (".bin",)),
    Format("ActiGraph", "wekahar.io.binary.actigraph", (".gt3x",)),
    WORKBOOK,
    PARQUET,
    Format("JSON", "wekahar.io.json_logs", (".json",)),
)
SUFFIXES = {suffix: each for each in FORMATS for suffix in each.suffixes}
# Formats that people have, and what to do with each.
NOT_READ = {
    ".agd": ("ActiGraph's counts per epoch", "Give the .gt3x file, or export raw CSV"),
    ".datx": ("activPAL's own format", "Export raw acceleration as CSV"),
    ".cbor": ("CBOR", "Export the data from Edge Impulse as JSON or CSV"),
    ".sbem": ("Movesense's binary log", "Convert it to JSON"),
    ".fit": ("a FIT file", "Export its acceleration as CSV"),
    ".edf": ("an EDF file", "Export its acceleration as CSV"),
    ".avro": ("an Avro file", "Export its acceleration as CSV"),
    ".wav": ("a WAV file", "Give the device's own file, or export CSV"),
    ".jsonl": ("JSON Lines", "Load it in Python, and pass the data frame"),
    **dict.fromkeys((".ods", ".numbers", ".xlsb"), ("a spreadsheet", "Save it as .xlsx or CSV")),
    **dict.fromkeys((".h5", ".hdf5"), ("HDF5", "Load it in Python, and pass the data frame")),
    **dict.fromkeys((".npy", ".npz"), ("NumPy's format", "Load it in Python, and pass the array")),
    **dict.fromkeys((".pkl", ".pickle"), ("a pickle", "If you trust it, save it as Parquet")),
    **dict.fromkeys((".db", ".sqlite"), ("a database", "Export the recording as CSV")),
    **dict.fromkeys((".rds", ".rdata"), ("R's format", "Save it as CSV or Parquet")),
    **dict.fromkeys((".7z", ".rar", ".xz", ".bz2"), ("a kind of archive", "Unpack it first")),
    ".mat": ("MATLAB's format", "Save it as CSV or Parquet"),
}


def not_read(source: Source) -> str | None:
    """Why a file of a known format is of no use, and what to do."""
    if source.suffix == ".wekahar":
        return "is a model file, not data. Give it where a command asks for MODEL, as predict does"
    if source.suffix in SUFFIXES or source.suffix not in NOT_READ:
        return None
    what, remedy = NOT_READ[source.suffix]
    return f"is {what}, which wekahar does not read. {remedy}"


def format_of(source: Source) -> Format:
    """The format of a file that is to be read. An unknown suffix is tried as text."""
    if reason := not_read(source):
        raise DataError(f"{source.name} {reason}.")
    return SUFFIXES.get(source.suffix, TEXT)
