"""The schemes that a received file may use without --trust, and what their options can name.

A scheme belongs here only once its code has been read. It must not compile an expression, call a
method by name, or touch a file, except through an option in `REFUSED` or a field that
`loading` checks. Each option that takes a class must be in `NESTED`.
"""


def _in(package: str, names: str) -> list[str]:
    return [f"{package}.{name}" for name in names.split()]


_META = """AdaBoostM1 AdditiveRegression AttributeSelectedClassifier Bagging CVParameterSelection
    ClassificationViaRegression CostSensitiveClassifier FilteredClassifier
    IterativeClassifierOptimizer LogitBoost MultiClassClassifier MultiClassClassifierUpdateable
    RandomCommittee RandomSubSpace RandomizableFilteredClassifier WeightedInstancesHandlerWrapper"""

SCHEMES = {
    "classifier": [
        *_in(
            "weka.classifiers.bayes",
            """BayesNet NaiveBayes NaiveBayesMultinomial NaiveBayesMultinomialUpdateable
            NaiveBayesUpdateable""",
        ),
        *_in(
            "weka.classifiers.functions",
            """GaussianProcesses LinearRegression Logistic MultilayerPerceptron SGD SMO SMOreg
            SimpleLinearRegression SimpleLogistic VotedPerceptron""",
        ),
        *_in("weka.classifiers.lazy", "IBk KStar LWL"),
        *_in("weka.classifiers.meta", f"{_META} MultiScheme Stacking Vote"),
        *_in("weka.classifiers.rules", "DecisionTable JRip M5Rules OneR PART ZeroR"),
        *_in(
            "weka.classifiers.trees",
            "DecisionStump HoeffdingTree J48 LMT M5P REPTree RandomForest RandomTree",
        ),
    ],
    "filter": [
        *_in("weka.filters", "AllFilter MultiFilter"),
        *_in(
            "weka.filters.supervised.attribute",
            """AttributeSelection ClassConditionalProbabilities ClassOrder Discretize
            MergeNominalValues NominalToBinary PartitionMembership""",
        ),
        *_in(
            "weka.filters.supervised.instance",
            "ClassBalancer Resample SpreadSubsample StratifiedRemoveFolds",
        ),
        *_in(
            "weka.filters.unsupervised.attribute",
            """AddNoise Center Copy Discretize FirstOrder InterquartileRange MakeIndicator
            MergeInfrequentNominalValues NominalToBinary Normalize NumericCleaner NumericToBinary
            NumericToNominal PKIDiscretize PartitionedMultiFilter PrincipalComponents
            RandomProjection RandomSubset Remove RemoveByName RemoveType RemoveUseless Reorder
            ReplaceMissingValues Standardize""",
        ),
        *_in(
            "weka.filters.unsupervised.instance",
            """NonSparseToSparse Randomize RemoveDuplicates RemoveFolds RemoveMisclassified
            RemovePercentage RemoveRange RemoveWithValues Resample ReservoirSample
            SparseToNonSparse""",
        ),
    ],
    "evaluator": _in(
        "weka.attributeSelection",
        """CfsSubsetEval ClassifierAttributeEval CorrelationAttributeEval GainRatioAttributeEval
        InfoGainAttributeEval OneRAttributeEval PrincipalComponents ReliefFAttributeEval
        SymmetricalUncertAttributeEval WrapperSubsetEval""",
    ),
    "search": _in("weka.attributeSelection", "BestFirst GreedyStepwise Ranker"),
    "kernel": _in(
        "weka.classifiers.functions.supportVector", "NormalizedPolyKernel PolyKernel Puk RBFKernel"
    ),
    "optimiser": _in("weka.classifiers.functions.supportVector", "RegSMO RegSMOImproved"),
    "neighbour search": _in(
        "weka.core.neighboursearch", "BallTree CoverTree KDTree LinearNNSearch"
    ),
    "distance": _in(
        "weka.core", "ChebyshevDistance EuclideanDistance ManhattanDistance MinkowskiDistance"
    ),
    "tree builder": [
        *_in(
            "weka.core.neighboursearch.balltrees",
            """BottomUpConstructor MedianDistanceFromArbitraryPoint MedianOfWidestDimension
            MiddleOutConstructor PointsClosestToFurthestChildren TopDownConstructor""",
        ),
        *_in(
            "weka.core.neighboursearch.kdtrees",
            """KMeansInpiredMethod MedianOfWidestDimension MidPointOfWidestDimension
            SlidingMidPointOfWidestSide""",
        ),
    ],
    "network search": _in(
        "weka.classifiers.bayes.net.search.local",
        "HillClimber K2 RepeatedHillClimber SimulatedAnnealing TAN TabuSearch",
    ),
    "network estimator": _in("weka.classifiers.bayes.net.estimate", "BMAEstimator SimpleEstimator"),
}

# The option whose scheme takes the words after `--`.
HEIRS = dict.fromkeys([*_META.split(), "LWL", "PartitionMembership"], "-W") | {
    "ClassifierAttributeEval": "-B",
    "WrapperSubsetEval": "-B",
}
# Where that option is not given, the words go to a default. These defaults nest schemes in turn.
DEFAULT_HEIRS = {
    "IterativeClassifierOptimizer": "LogitBoost",
    "RandomizableFilteredClassifier": "IBk",
}

# The kind of scheme that each other option takes.
NESTED = {
    "AttributeSelectedClassifier": {"-E": "evaluator", "-S": "search"},
    "AttributeSelection": {"-E": "evaluator", "-S": "search"},
    "BallTree": {"-A": "distance", "-C": "tree builder"},
    "BayesNet": {"-E": "network estimator", "-Q": "network search"},
    "CoverTree": {"-A": "distance"},
    "DecisionTable": {"-S": "search"},
    "FilteredClassifier": {"-F": "filter"},
    "GaussianProcesses": {"-K": "kernel"},
    "IBk": {"-A": "neighbour search"},
    "KDTree": {"-A": "distance", "-S": "tree builder"},
    "LWL": {"-A": "neighbour search"},
    "LinearNNSearch": {"-A": "distance"},
    "MultiFilter": {"-F": "filter"},
    "MultiScheme": {"-B": "classifier"},
    "PartitionedMultiFilter": {"-F": "filter"},
    "RandomizableFilteredClassifier": {"-F": "filter"},
    "RemoveMisclassified": {"-W": "classifier"},
    "SMO": {"-K": "kernel", "-calibrator": "classifier"},
    "SMOreg": {"-I": "optimiser", "-K": "kernel"},
    "Stacking": {"-B": "classifier", "-M": "classifier"},
    "TopDownConstructor": {"-S": "tree builder"},
    "Vote": {"-B": "classifier"},
}

# Options that name a file, or open a window. BayesNet hands -X on to its search.
REFUSED = {
    "BayesNet": ("-B", "-X"),
    "CostSensitiveClassifier": ("-C", "-N"),
    "MultilayerPerceptron": ("-G",),
    "Vote": ("-P",),
}

# What else their trained models hold: base classes and data. A class brings its inner classes.
PARTS = [
    *_in(
        "weka.classifiers",
        """AbstractClassifier Classifier CostMatrix Evaluation IteratedSingleClassifierEnhancer
        MultipleClassifiersCombiner ParallelIteratedSingleClassifierEnhancer
        ParallelMultipleClassifiersCombiner RandomizableClassifier
        RandomizableIteratedSingleClassifierEnhancer RandomizableMultipleClassifiersCombiner
        RandomizableParallelIteratedSingleClassifierEnhancer
        RandomizableParallelMultipleClassifiersCombiner RandomizableSingleClassifierEnhancer
        SingleClassifierEnhancer
        bayes.net.ADNode bayes.net.ParentSet bayes.net.VaryNode bayes.net.search.SearchAlgorithm
        bayes.net.search.local.LocalScoreSearchAlgorithm bayes.net.estimate.BayesNetEstimator
        bayes.net.estimate.DiscreteEstimatorBayes bayes.net.estimate.DiscreteEstimatorFullBayes
        evaluation.Evaluation evaluation.NominalPrediction
        functions.neural.* functions.supportVector.CachedKernel functions.supportVector.Kernel
        functions.supportVector.RegOptimizer functions.supportVector.SMOset lazy.kstar.*
        rules.DecisionTableHashKey rules.Rule rules.RuleStats rules.part.*
        trees.ht.* trees.j48.* trees.lmt.* trees.m5.*""",
    ),
    *_in(
        "weka.attributeSelection",
        """ASEvaluation ASSearch AttributeSelection UnsupervisedAttributeEvaluator""",
    ),
    *_in(
        "weka.filters",
        """Filter SimpleBatchFilter SimpleFilter SimpleStreamFilter
        unsupervised.attribute.PotentialClassIgnorer""",
    ),
    *_in(
        "weka.core",
        """AbstractInstance Attribute AttributeLocator AttributeMetaInfo BinarySparseInstance
        Capabilities DenseInstance FastVector Instances NominalAttributeInfo NormalizableDistance
        ProtectedProperties Queue Range RelationalLocator SelectedTag SingleIndex SparseInstance
        StringLocator Tag matrix.Matrix neighboursearch.NearestNeighbourSearch
        neighboursearch.PerformanceStats neighboursearch.TreePerformanceStats
        neighboursearch.balltrees.* neighboursearch.covertrees.* neighboursearch.kdtrees.*""",
    ),
    *_in(
        "weka.estimators",
        """DiscreteEstimator Estimator KernelEstimator NormalEstimator UnivariateNormalEstimator""",
    ),
    "no.uib.cipr.matrix.*",
    "java.io.File",
    *_in("java.lang", "Boolean Double Enum Float Integer Long Number Object String StringBuffer"),
    *_in(
        "java.util",
        """ArrayList BitSet HashMap HashSet Hashtable LinkedHashMap LinkedHashSet LinkedList
        Map$Entry Random TreeMap TreeSet Vector concurrent.atomic.AtomicInteger""",
    ),
]

# Their options are numbers, words and lists. None takes code or a path.
SCIKIT_LEARN = """AdaBoostClassifier BaggingClassifier BernoulliNB CalibratedClassifierCV
    CategoricalNB ComplementNB DecisionTreeClassifier DummyClassifier ExtraTreeClassifier
    ExtraTreesClassifier GaussianNB GaussianProcessClassifier GradientBoostingClassifier
    HistGradientBoostingClassifier KNeighborsClassifier LabelPropagation LabelSpreading
    LinearDiscriminantAnalysis LinearSVC LogisticRegression LogisticRegressionCV MLPClassifier
    MultinomialNB NearestCentroid NuSVC PassiveAggressiveClassifier Perceptron
    QuadraticDiscriminantAnalysis RadiusNeighborsClassifier RandomForestClassifier RidgeClassifier
    RidgeClassifierCV SGDClassifier SVC"""
