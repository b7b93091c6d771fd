"""Windows that are all in memory, a few at a time."""

from collections.abc import Iterator

from wekahar.signals.sensors import Windows
from wekahar.signals.windows import BLOCK_SAMPLES


def batches(windows: Windows) -> Iterator[Windows]:
    """Views of the same windows, in order, in batches as large as those cut from recordings."""
    count, _, samples = next(iter(windows.values())).shape
    size = max(1, BLOCK_SAMPLES // samples)
    for start in range(0, count, size):
        yield {name: values[start : start + size] for name, values in windows.items()}
