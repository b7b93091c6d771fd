from .bridge.addons import setup as setup
from .bridge.estimators import WekaClassifier as WekaClassifier
from .bridge.estimators import WekaSelector as WekaSelector
from .bridge.estimators import WekaSMOTE as WekaSMOTE
from .bridge.programs import explorer as explorer
from .data import read as read
from .errors import WekaharError as WekaharError
from .evaluation.evaluate import evaluate as evaluate
from .evaluation.exported import export_folds as export_folds
from .evaluation.training import train as train
from .features.extract import extract as extract
from .features.table import FeatureTable as FeatureTable
from .features.transformer import WindowFeatures as WindowFeatures
from .io.scenarios import scenario_table as scenario_table
from .learning.default import DefaultClassifier as DefaultClassifier
from .models.adaptation import adapt as adapt
from .models.export import export_model as export_model
from .models.labeller import Labeller as Labeller
from .models.labeller import predict as predict
from .models.model import Model as Model
from .models.model import load_model as load_model
from .report.inspection import inspect as inspect
from .report.timeline import draw_timeline as draw_timeline
from .signals.recordings import Recordings as Recordings
from .studies.run import load_study as load_study
from .studies.run import run as run

__version__: str
