"""A file that is cut or corrupted anywhere gives samples, or a refusal that names it."""

import numpy as np
import pytest
import writers

import wekahar
from wekahar.errors import DataError

CODES = writers.codes(900)
WRITERS = {
    "ax3.cwa": lambda: writers.cwa(CODES),
    "ax6.cwa": lambda: writers.cwa(16 * CODES, CODES),
    "a.bin": lambda: writers.geneactiv(CODES),
    "new.gt3x": lambda: writers.gt3x(CODES, asleep=range(10, 20)),
    "packed.gt3x": lambda: writers.gt3x(CODES, kind="12 bits", deflated=True),
    "old.gt3x": lambda: writers.gt3x(CODES * 4 // 3, kind="old", deflated=True),
    "a.parquet": lambda: writers.parquet(CODES / 26),
    "a.xlsx": lambda: writers.workbook(".xlsx", Data=writers.table(CODES[:50] / 26)),
    "a.xls": lambda: writers.workbook(".xls", Data=writers.table(CODES[:50] / 26)),
    "edge.json": lambda: writers.edge_impulse(CODES[:40] // 26),
    "movesense.json": lambda: writers.movesense(CODES[:40] // 26),
}


def damaged(content, random):
    content, (start, size) = bytearray(content), random.integers(len(content), size=2)
    match random.integers(5):
        case 0:
            del content[start:]
        case 1:
            del content[start : start + size // 10]
        case 2:
            content[start : start + size // 10] = bytes(size // 10)
        case 3:
            content[start] = random.choice(list(b'0159"-,[]{}e'))
        case 4:
            for place in random.integers(-300, 300, size=3) % len(content):
                content[place] = random.integers(256)
    return content


@pytest.mark.parametrize("name", WRITERS)
def test_damage_gives_samples_or_a_refusal(name, tmp_path):
    content, path, random = WRITERS[name](), tmp_path / name, np.random.default_rng(1)
    path.write_bytes(content)
    whole = wekahar.read(path).samples
    for _ in range(10 if ".xls" in name else 60):
        path.write_bytes(damaged(content, random))
        try:
            found = wekahar.inspect(path).to_dict()
        except DataError as error:
            assert name in str(error)
        else:
            assert 0 < found["samples"] <= whole + 1
            assert np.isfinite(found["mean"]).all()
