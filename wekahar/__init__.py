"""Human activity recognition from accelerometers, on real Weka.

Names load on first use, so importing the package is quick and starts no JVM.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

_HOMES = {
    "FeatureTable": "features.table",
    "Model": "model",
    "Recordings": "recordings.segments",
    "WekaClassifier": "bridge.estimators",
    "WekaSelector": "bridge.estimators",
    "WekaSMOTE": "bridge.estimators",
    "WekaharError": "errors",
    "draw_timeline": "report.timeline",
    "evaluate": "evaluation.evaluate",
    "explorer": "bridge.explorer",
    "export_folds": "evaluation.evaluate",
    "export_model": "labelling",
    "extract": "features.extract",
    "inspect": "report.inspection",
    "load_model": "model",
    "load_study": "report.study",
    "predict": "labelling",
    "read": "data",
    "run": "report.study",
    "scenario_table": "features.scenarios",
    "setup": "bridge.addons",
    "train": "model",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from wekahar.bridge.addons import setup as setup
    from wekahar.bridge.estimators import WekaClassifier as WekaClassifier
    from wekahar.bridge.estimators import WekaSelector as WekaSelector
    from wekahar.bridge.estimators import WekaSMOTE as WekaSMOTE
    from wekahar.bridge.explorer import explorer as explorer
    from wekahar.data import read as read
    from wekahar.errors import WekaharError as WekaharError
    from wekahar.evaluation.evaluate import evaluate as evaluate
    from wekahar.evaluation.evaluate import export_folds as export_folds
    from wekahar.features.extract import extract as extract
    from wekahar.features.scenarios import scenario_table as scenario_table
    from wekahar.features.table import FeatureTable as FeatureTable
    from wekahar.labelling import export_model as export_model
    from wekahar.labelling import predict as predict
    from wekahar.model import Model as Model
    from wekahar.model import load_model as load_model
    from wekahar.model import train as train
    from wekahar.recordings.segments import Recordings as Recordings
    from wekahar.report.inspection import inspect as inspect
    from wekahar.report.study import load_study as load_study
    from wekahar.report.study import run as run
    from wekahar.report.timeline import draw_timeline as draw_timeline


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wekahar' has no attribute {name!r}")
    return getattr(import_module(f"wekahar.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
