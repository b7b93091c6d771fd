"""Opening the real Weka Explorer."""

import os
import subprocess
import sys
from pathlib import Path

from wekahar.bridge import addons
from wekahar.errors import DataError, WekaError, notice
from wekahar.options import PathLike


def explorer(file: PathLike) -> None:
    """Show an ARFF file in the Explorer, and return when its window closes."""
    path = Path(file)
    if not path.is_file():
        raise DataError(f"{path} is not a file. Make one with: wekahar arff DATA -o FILE")
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        raise WekaError("the Explorer needs a screen, and DISPLAY is not set. Try ssh -X.")
    missing = [name for name in addons.ADDONS if not addons.from_package(name)]
    if missing:
        notice(
            f"the Explorer will not offer {' or '.join(missing)}. "
            "To add them, run: wekahar setup --source packages"
        )
    command = addons.command("weka.gui.explorer.Explorer", str(path.absolute()))
    command.insert(1, "-Dweka.packageManager.offline=true")
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True, errors="replace")
    if done.returncode:
        reasons = [line for line in done.stderr.splitlines() if line[:1].strip()]
        raise WekaError(f"the Explorer stopped: {reasons[-1] if reasons else done.returncode}")
