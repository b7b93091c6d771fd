"""exp3 for the scenarios' ARFF files, as a plain serial python-weka-wrapper3 script.

Usage: weka_script.py TABLE.arff..., each beside its subjects.csv. Prints each cell's correct count.
"""

import json
import sys

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold
from weka.attribute_selection import ASEvaluation, ASSearch, AttributeSelection
from weka.classifiers import AttributeSelectedClassifier, Classifier, Evaluation
from weka.core import converters
from weka.core.classes import Random
from weka.core.dataset import Instances

CLASSIFIERS = [
    "rules.DecisionTable",
    "bayes.NaiveBayes",
    "lazy.IBk",
    "functions.MultilayerPerceptron",
    "functions.SMO",
]
SELECTORS = {"consistency": "ConsistencySubsetEval", "cfs": "CfsSubsetEval"}


def load(path):
    data = converters.load_any_file(path)
    data.class_is_last()
    return data


def rows_of(data, rows):
    part = Instances.template_instances(data, len(rows))
    for row in rows:
        part.add_instance(data.get_instance(int(row)))
    return part


def select(evaluator, data):
    selection = AttributeSelection()
    selection.evaluator(ASEvaluation(classname=f"weka.attributeSelection.{evaluator}"))
    selection.search(ASSearch(classname="weka.attributeSelection.BestFirst"))
    selection.select_attributes(data)
    return [int(column) for column in selection.selected_attributes]


def held_out(evaluator, name, train, test):
    model = AttributeSelectedClassifier()
    model.evaluator = ASEvaluation(classname=f"weka.attributeSelection.{evaluator}")
    model.search = ASSearch(classname="weka.attributeSelection.BestFirst")
    model.classifier = Classifier(classname=f"weka.classifiers.{name}")
    return score(model, train, test)


def score(model, train, test):
    model.build_classifier(train)
    evaluation = Evaluation(train)
    evaluation.test_model(model, test)
    return evaluation.correct


def reduced(data, columns):
    data = data.subset(col_range=",".join(str(column + 1) for column in columns))
    data.class_is_last()
    return data


def main(tables):
    from wekahar.bridge import addons  # Only to start the same JVM, with the same add-on.

    debian = addons.require("ConsistencySubsetEval").loader
    print(json.dumps([scenario(table, debian) for table in tables]))


def scenario(table, debian):
    data, correct, subjects = load(table), {}, table.removesuffix("arff") + "subjects.csv"
    y, groups = data.values(data.class_index), pd.read_csv(subjects)["subject"]
    splits = StratifiedGroupKFold(5, shuffle=True, random_state=1).split(y, y, groups)
    folds = [(rows_of(data, train), rows_of(data, test)) for train, test in splits]
    for selector, evaluator in SELECTORS.items():
        apart = debian and selector == "consistency"
        whole = reduced(data, debian_select(data, debian) if apart else select(evaluator, data))
        for name in CLASSIFIERS:
            scheme, short = f"weka.classifiers.{name}", name.partition(".")[2]
            evaluation = Evaluation(whole)
            evaluation.crossvalidate_model(Classifier(classname=scheme), whole, 10, Random(1))
            correct[f"published {selector} {short}"] = evaluation.correct
            total = 0
            for train, test in folds:
                if apart:  # The same steps as AttributeSelectedClassifier, which cannot load it.
                    columns = debian_select(train, debian)
                    pair = reduced(train, columns), reduced(test, columns)
                    total += score(Classifier(classname=scheme), *pair)
                else:
                    total += held_out(evaluator, name, train, test)
            correct[f"held-out {selector} {short}"] = total
    return correct


def debian_select(data, loader):
    """ConsistencySubsetEval in Debian's Weka 3.6, which needs Instances of its own."""
    from jpype import JClass

    from wekahar.bridge.instances import to_array, to_instances
    from wekahar.header import Header

    rows = to_array(data.jobject)
    header = Header(tuple(data.attribute_names()[:-1]), tuple(data.class_attribute.values))
    selection = JClass("weka.attributeSelection.AttributeSelection", loader=loader)()
    selection.setEvaluator(JClass("weka.attributeSelection.ConsistencySubsetEval", loader=loader)())
    selection.setSearch(JClass("weka.attributeSelection.BestFirst", loader=loader)())
    selection.SelectAttributes(
        to_instances(header, rows[:, :-1], rows[:, -1].astype(np.int64), loader)
    )
    return list(selection.selectedAttributes())


if __name__ == "__main__":
    main(sys.argv[1:])
