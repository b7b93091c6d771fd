"""Human activity recognition from body-worn sensors, on real Weka.

Each name loads on first use, so importing the package is quick and starts no JVM.
"""

lazy from wekahar.bridge.addons import setup
lazy from wekahar.bridge.estimators import WekaClassifier, WekaSelector, WekaSMOTE
lazy from wekahar.bridge.programs import explorer
lazy from wekahar.data import read
lazy from wekahar.errors import WekaharError
lazy from wekahar.evaluation.evaluate import evaluate
lazy from wekahar.evaluation.exported import export_folds
lazy from wekahar.evaluation.training import train
lazy from wekahar.features.extract import extract
lazy from wekahar.features.table import FeatureTable
lazy from wekahar.features.transformer import WindowFeatures
lazy from wekahar.io.scenarios import scenario_table
lazy from wekahar.learning.default import DefaultClassifier
lazy from wekahar.models.adaptation import adapt
lazy from wekahar.models.export import export_model
lazy from wekahar.models.labeller import Labeller, predict
lazy from wekahar.models.model import Model, load_model
lazy from wekahar.models.stream import Stream
lazy from wekahar.report.inspection import inspect
lazy from wekahar.report.timeline import draw_timeline
lazy from wekahar.report.why import explain
lazy from wekahar.signals.recordings import Recordings
lazy from wekahar.studies.run import load_study, run

__version__ = "0.2.0"
__all__ = [
    "DefaultClassifier",
    "FeatureTable",
    "Labeller",
    "Model",
    "Recordings",
    "Stream",
    "WekaClassifier",
    "WekaSMOTE",
    "WekaSelector",
    "WekaharError",
    "WindowFeatures",
    "adapt",
    "draw_timeline",
    "evaluate",
    "explain",
    "explorer",
    "export_folds",
    "export_model",
    "extract",
    "inspect",
    "load_model",
    "load_study",
    "predict",
    "read",
    "run",
    "scenario_table",
    "setup",
    "train",
]
