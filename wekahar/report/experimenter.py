"""The scores of each fold, as the file that the Analyse tab of Weka's Experimenter opens."""

import arff

from wekahar.report.view import View
from wekahar.report.words import describe
from wekahar.text import printable, slug

# Cells that differ only in these keys test the same rows in each fold, so Weka may pair them.
_METHOD = (
    *("features", "first_features", "axes"),
    *("augment", "continuous", "selector", "standardise", "tune"),
)
_KEYS = ("Dataset", "Run", "Fold", "Scheme", "Scheme_options", "Scheme_version_ID")
_MEASURES = (
    *("Number_of_training_instances", "Number_of_testing_instances"),
    *("Number_correct", "Number_incorrect", "Percent_correct", "Percent_incorrect"),
    *("Balanced_accuracy", "Unweighted_macro_avg_F_measure"),
)


def _nominal(text: str) -> str:
    """Text that liac-arff quotes soundly: it leaves braces bare, and takes "" for missing."""
    text = printable(text)
    return f"{text} " if text in ("", "?") or "{" in text or "}" in text else text


def _names(view: View) -> dict[int, tuple[str, str, str, str]]:
    """Each cell's data set, run, scheme and options."""
    keys, names = view.keys(view.cells), {}
    if len(view.parts) > 1:
        keys.insert(0, "part")
    for cell in view.results.results.to_dict("records"):
        method = (*_METHOD, "smote") if cell["fit_on"] == "fold" else _METHOD
        ways = [key for key in keys if key in method]
        tables = [key for key in keys if key not in (*method, "classifier")]
        dataset = [view.words[cell["protocol"]], describe(cell, tables) if tables else ""]
        scheme = view.run["schemes"].get(cell["classifier"], cell["classifier"])
        name, _, options = scheme.partition(" ")
        if ways and (way := describe(cell, ways)):
            options = f"[{way}] {options}".strip()
        names[cell["cell"]] = (", ".join(filter(None, dataset)), cell["seed"], name, options)
    return names


def render(view: View) -> str:
    names, rows = _names(view), []
    version = str(view.run["versions"].get("Weka", ""))
    for fold in view.results.folds.itertuples():
        dataset, seed, scheme, options = names[fold.cell]
        keys = (dataset, seed, str(fold.fold), scheme, options, version)
        right = round(fold.accuracy * fold.windows)
        counts = [fold.trained, fold.windows, right, fold.windows - right]
        percents = [100 * fold.accuracy, 100 - 100 * fold.accuracy]
        rows.append(
            [*map(_nominal, keys), *counts, *percents, fold.balanced_accuracy, fold.macro_f1]
        )
    attributes = [
        *(
            (f"Key_{key}", list(dict.fromkeys(row[j] for row in rows)))
            for j, key in enumerate(_KEYS)
        ),
        *((name, "NUMERIC") for name in _MEASURES),
    ]
    return str(
        arff.dumps(
            {
                "description": printable(str(view.run["data"]["simulated"] or "")),
                "relation": slug(view.run["experiment"]),
                "attributes": attributes,
                "data": rows,
            }
        )
    )
