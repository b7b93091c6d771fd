"""`motion` and the default classifier on new people, with the even-numbered subjects apart."""

from sklearn.metrics import f1_score

import wekahar
from benchmarks.tools import BASIC, best, real, say


def on_new_people(scratch):
    settings = {
        "hapt": (BASIC, {"window": "2.56s", "overlap": 0.5}),
        "wisdm-dataset": (None, {"window": "10s"}),
    }
    for name, (activities, cutting) in settings.items():
        recordings = wekahar.read(real(name), only_activities=activities)
        for features, classifier in (("ulster27", "IBk"), ("motion", None)):
            table = wekahar.extract(recordings, features=features, **cutting)
            seconds, result = best(
                lambda a=table, b=classifier: wekahar.evaluate(a, b, cache=False), 1
            )
            rows = result.predictions
            even, odd = (
                f1_score(part["activity"], part["predicted"], average="macro")
                for _, part in rows.groupby(rows["subject"].astype(int) % 2)
            )
            say(
                f"{name}, {features}: accuracy {result.accuracy:.4f}, macro-F1 "
                f"{result.macro_f1:.4f} (odd {odd:.4f}, even {even:.4f}), {seconds:.0f} s"
            )
