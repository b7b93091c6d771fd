"""Sizes past which input is refused. Each lies well above real use."""

LINE_CHARACTERS = 1_000_000
COLUMNS = 20_000
UNPACKED_BYTES = 32 * 2**30  # of one archive or compressed file
PACKING_RATIO = 300  # of an archive that unpacks to over PACKING_FLOOR
PACKING_FLOOR = 64 * 2**20
GRID_CELLS = 10_000
UPSAMPLING_FACTOR = 100
TABLE_VALUES = 1_000_000_000  # windows times features
MODEL_BYTES = 2 * 2**30
LABELLED_WINDOWS = 5_000_000  # in one labelling
