"""Scores on new people. Designs were compared on the odd subjects, so the even ones stand apart."""

from sklearn.metrics import f1_score

import wekahar
from benchmarks.default import SETS
from benchmarks.tools import real, say


def halves(rows):
    even, odd = (
        f1_score(
            own["activity"], own["predicted"], labels=own["activity"].unique(), average="macro"
        )
        for _, own in rows.groupby(rows["subject"].str.lstrip("P").astype(int) % 2)
    )
    return f"odd {odd:.4f}, even {even:.4f}"


def on_new_people(scratch):
    for name, options in SETS.items():
        recordings = wekahar.read(real(name))
        for classifier, sensors in (("IBk", "acc"), (None, "acc"), (None, "all")):
            more = {"continuous": False} if classifier else {"adapt": "30s"}
            if name == "hapt":
                more.pop("adapt", None)
            result = wekahar.evaluate(recordings, classifier, sensors=sensors, **options, **more)
            say(
                f"{name}, {classifier or 'default'}, {sensors}: macro-F1 {result.macro_f1:.4f} "
                f"({halves(result.predictions)}), calibration error {result.calibration_error:.4f}"
            )
            if result.adapted:
                say(f"  adapted: {result.adapted.to_dict()}")


def every_second(scratch):
    lendt, each_second = real("lendt-thigh"), {"overlap": 0.75}
    cases = {
        "Lendt, five classes": (lendt / "raw", {"intervals": lendt / "free-living-5.csv"}),
        "Lendt, ten classes": (lendt / "raw", {"intervals": lendt / "free-living.csv"}),
        "HAPT, twelve classes": (real("hapt"), {"window": "2.56s", "overlap": 0.5}),
        **{f"HAR70+, {s}": (real("har70plus"), {"sensors": s}) for s in ("back", "thigh", "all")},
    }
    for name, (data, options) in cases.items():
        result = wekahar.evaluate(data, **each_second | options)
        found, rows = result.continuous.to_dict(), result.continuous.rows
        say(
            f"{name}: macro-F1 {found['macro_f1']:.4f} ({halves(rows)}), accuracy "
            f"{found['accuracy']:.4f}; by window {result.macro_f1:.4f}, calibration error "
            f"{result.calibration_error:.4f}"
        )
        say(
            f"  {found['bouts']} bouts for {found['true_bouts']}; unsmoothed "
            f"{found['unsmoothed_bouts']}, and macro-F1 {found['unsmoothed_macro_f1']:.4f}"
        )
        shares = rows["predicted"].value_counts(normalize=True)
        say(f"  unknown {shares.get('unknown', 0):.2%}, non-wear {shares.get('non-wear', 0):.2%}")
        say(f"  {result.continuous.confusion.per_class['f1'].round(3).to_dict()}")
