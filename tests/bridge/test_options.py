import pytest
from hypothesis import given
from hypothesis import strategies as st

from wekahar.bridge import options, selectors, words
from wekahar.bridge.jvm import java, java_errors
from wekahar.errors import OptionError

PIECES = [*'""\\\\  ab\'%tnr-\t\n\x1c\x85\xa0\u2003\u2007', "u001E"]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


def weka_split(text):
    with java_errors("refused", OptionError):
        return list(java("weka.core.Utils").splitOptions(text))


@given(st.lists(texts, min_size=20, max_size=20))
def test_text_is_split_as_weka_splits_it(examples):
    for text in examples:
        try:
            theirs = weka_split(text)
        except OptionError:
            with pytest.raises(OptionError):
                words.split(text)
        else:
            assert words.split(text) == theirs
    assert weka_split(words.join(examples)) == examples


def test_full_options():
    assert options.full("j48") == "J48 -C 0.25 -M 2"
    assert "PolyKernel -E 1.0" in options.full("SMO -C 2")
    assert options.full(options.full("Bagging -W SMO")) == options.full("Bagging -W SMO")
    assert selectors.full("cfs") == "CfsSubsetEval -P 1 -E 1 / BestFirst -D 1 -N 5"


@pytest.mark.parametrize(
    ("text", "name", "value", "expected"),
    [
        ("knn", "K", 3, "IBk -K 3"),
        ("IBk -K 1 -I", "-K", "11", "IBk -K 11 -I"),
        ("IBk -I -K 3", "I", False, "IBk -K 3"),
        ("J48", "U", "true", "J48 -U"),
        ("RandomForest", "depth", 3, "RandomForest -depth 3"),
        ("SMO", "C", 10, "SMO -C 10"),
        ("SMO", "PolyKernel.C", 10, 'SMO -K "supportVector.PolyKernel -C 10"'),
        ("SMO -K RBFKernel", "G", 0.1, 'SMO -K "RBFKernel -G 0.1"'),
        ("Bagging -W IBk -- -K 9", "K", 3, "Bagging -W IBk -- -K 3"),
        ("Bagging -W RandomForest", "I", 3, "Bagging -I 3 -W RandomForest"),
        ("Bagging", "REPTree.M", 3, "Bagging -- -M 3"),
        ("Bagging -W NaiveBayes", "K", True, "Bagging -W NaiveBayes -- -K"),
        ('Vote -B J48 -B "IBk -I"', "K", 5, 'Vote -B J48 -B "IBk -K 5 -I"'),
        ("AdaBoostM1 -W Bagging -- -W J48", "C", 0.1, "AdaBoostM1 -W Bagging -- -W J48 -- -C 0.1"),
    ],
)
def test_setting_one_option(text, name, value, expected):
    expected = expected.replace("supportVector", "weka.classifiers.functions.supportVector")
    assert options.full(options.with_option(text, name, value)) == options.full(expected)


def test_an_option_that_no_scheme_has():
    with pytest.raises(OptionError, match="no option Z. It has J48.U"):
        options.with_option("J48", "Z", 1)


def test_weka_s_own_tuners():
    assert options.own_tuner("Bagging -W CVParameterSelection") == "CVParameterSelection"
    assert options.own_tuner("knn -K 30 -X") == "IBk -X"
    assert options.own_tuner('Stacking -B "IBk -K 3" -X 5') is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("CfsSubsetEval", "cfs"),
        ("weka.attributeSelection.ConsistencySubsetEval", "consistency"),
        (" InfoGain:20 ", "infogain:20"),
        ("ReliefFAttributeEval -K 5 / ranker -N 2", "relieff -K 5 / Ranker -N 2"),
        ("symmetricaluncert:3", "SymmetricalUncertAttributeEval:3"),
    ],
)
def test_a_selector_has_one_text(text, expected):
    assert selectors.normalise(text) == selectors.normalise(expected) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("infogain", "infogain:20"),
        ("infogain:0", "number of features"),
        ("infogian:3", "Did you mean infogain"),
        ("cfs / Ranker", "does not suit"),
        ("cfs:3 / BestFirst", "decides how many"),
        ("cfs -nonsense", "nonsense"),
        ("PrincipalComponents:2", "makes new features"),
    ],
)
def test_bad_selectors(text, cause):
    with pytest.raises(OptionError, match=cause):
        selectors.normalise(text)
