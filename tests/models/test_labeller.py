"""Labelling a day: smoothing, non-wear, unknown, turning, adapting and summaries."""

import itertools
import json
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import study_frame

import wekahar
from wekahar.errors import WekaharError
from wekahar.models import smoothing, turning
from wekahar.report.drawing import COLOURS

RATE, XYZ = 25, ["x", "y", "z"]
NEW = study_frame(subjects=1, seconds=80, seed=5)


@pytest.fixture(scope="module")
def model(study):
    return wekahar.train(study)


def recording(*parts, start=None):
    values = np.vstack(parts)
    times = np.arange(len(values)) / RATE
    times = times if start is None else pd.Timestamp(start) + pd.to_timedelta(times, "s")
    return pd.DataFrame(values, columns=XYZ).assign(time=times)


def still(minutes, noise=0.03, seed=0):
    return np.random.default_rng(seed).normal([0, 0, 9.81], noise, (int(minutes * 60 * RATE), 3))


@given(st.integers(0, 1000), st.integers(1, 5))
def test_the_markov_model_sums_over_every_path(seed, count):
    random = np.random.default_rng(seed)
    shares, seconds = random.dirichlet(np.ones(3), count), random.uniform(1, 30, 3)
    stay, expected = np.exp(-2 / seconds), np.zeros((count, 3))
    for path in itertools.product(range(3), repeat=count):
        weight = np.prod(shares[range(count), path])
        for a, b in itertools.pairwise(path):
            weight *= (a == b) * stay[a] + (1 - stay[a]) / 3
        expected[range(count), path] += weight
    expected /= expected.sum(axis=1, keepdims=True)
    assert smoothing.by_durations(shares, seconds, 2) == pytest.approx(expected)


def test_a_long_stretch_of_contradictions_stays_finite():
    shares = np.eye(40)[np.arange(5000) % 40]
    assert smoothing.as_learnt(shares, [60] * 40, None, 0.01).sum(axis=1) == pytest.approx(1)


def test_smoothing_does_not_erase_a_rare_activity():
    durations = {"walk": [20] * 200, "stairs": [8, 8]}
    learnt = smoothing.learn(durations, list(durations))
    factors = smoothing.rarity(durations, list(durations))
    assert factors == pytest.approx([1, (0.05 * 4018 / 17) ** 0.6], abs=1e-3)
    shares = np.array([[0.999, 0.001]] * 10 + [[0.45, 0.55]] * 8 + [[0.999, 0.001]] * 10)
    assert smoothing.as_learnt(shares, learnt, None, 1).argmax(axis=1).sum() == 0
    assert smoothing.as_learnt(shares, learnt, factors, 1).argmax(axis=1).sum() == 8


def test_an_average_counts_a_neighbour_as_far_as_the_span_reaches():
    values = np.array([[0.0], [1], [0], [0]])
    assert smoothing.by_average(values, 7, 4).ravel() == pytest.approx(
        [1.5 / 5.5, 4 / 7, 1.5 / 7, 0]
    )
    assert smoothing.by_average(values, 12, 4).ravel() == pytest.approx([1 / 2, 1 / 3, 1 / 3, 0])


def test_smoothing_is_learnt_from_continuous_data_alone_and_knows_no_order(study, model):
    assert model.card.bout_seconds == pytest.approx([24, 24, 24], abs=0.01)
    frame = pd.read_csv(study)
    apart = frame.assign(time=frame["time"] + frame["time"] // 24 * 60)
    assert wekahar.train(apart).card.bout_seconds is None
    shares = np.array([[1, 0, 0], [0, 0.5, 0.5]])
    assert np.ptp(smoothing.by_durations(shares, model.card.bout_seconds, 4)[1, 1:]) < 1e-6


@pytest.mark.parametrize("smooth", [None, "12s"])
def test_smoothing_mends_a_lone_doubtful_window(model, smooth):
    shares = np.array([[0.9, 0.1, 0]] * 3 + [[0.4, 0.6, 0]] + [[0.9, 0.1, 0]] * 3)
    evidence = shares, np.zeros(7), np.zeros(7, bool)

    def decoded(stretches, smooth):
        return list(wekahar.Labeller(model, smooth=smooth).decoder.decode(stretches, *evidence)[0])

    assert decoded(np.zeros(7, int), smooth) == [0] * 7
    assert (
        decoded(np.zeros(7, int), "none") == decoded(np.arange(7), smooth) == [0, 0, 0, 1, 0, 0, 0]
    )


def test_predict_smooths(model):
    rough, *smoothed = (
        wekahar.predict(model, NEW, smooth=span, overlap=0.75).windows["confidence"]
        for span in ("none", None, "7s")
    )
    assert not any(rough.equals(each) for each in smoothed)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"smooth": "4s"}, "would do nothing"),
        ({"smooth": "10"}, "10s"),
        ({"unknown": 1}, "--unknown"),
        ({"overlap": 0.999}, "over the limit"),
    ],
)
def test_bad_options(model, monkeypatch, options, cause):
    monkeypatch.setattr("wekahar.limits.LABELLED_WINDOWS", 1000)
    with pytest.raises(WekaharError, match=cause):
        wekahar.predict(model, NEW, **options)


@pytest.mark.parametrize("classifier", [None, "NaiveBayes"])
def test_an_hour_on_a_table_is_not_worn_but_a_long_rest_is(study, classifier):
    worn = NEW[XYZ].to_numpy()[:5050]
    day = recording(worn, still(60), worn, still(45, seed=1), worn)
    bouts = wekahar.predict(wekahar.train(study, classifier), day).bouts
    off = bouts[bouts["activity"] == "non-wear"]
    assert off[["start", "end"]].to_numpy().tolist() == [[204, 3800]]


def test_a_signal_of_another_kind_is_unknown(model, caplog):
    foreign = recording(still(2, noise=5))
    assert list(wekahar.predict(model, foreign).totals.index) == ["unknown"]
    assert "probably worn elsewhere" in caplog.text
    assert "unknown" not in wekahar.predict(model, foreign, unknown=0).totals


def test_few_known_windows_are_given_up(model):
    people = study_frame(subjects=12, seconds=40, seed=8)
    assert (
        np.mean(wekahar.predict(model, people, smooth="none").windows["activity"] == "unknown")
        < 0.02
    )


def test_what_needs_the_default_model_says_so(study):
    named = wekahar.train(study, "NaiveBayes")
    for call in (
        lambda: wekahar.predict(named, NEW, unknown=0.05),
        lambda: wekahar.adapt(named, NEW),
        lambda: wekahar.evaluate(study, "NaiveBayes", adapt="8s"),
    ):
        with pytest.raises(WekaharError, match="needs the default model"):
            call()


@pytest.mark.parametrize("axes", ["y", "z", "yz", "xy", "xz", "xyz"])  # motion mirrors x itself.
def test_a_device_worn_the_other_way_is_turned_back(model, caplog, axes):
    expected = wekahar.predict(model, NEW).windows
    assert "turned back" not in caplog.text
    reversed_ = NEW.assign(**{axis: -NEW[axis] for axis in axes})
    assert wekahar.predict(model, reversed_).windows["confidence"].equals(expected["confidence"])
    assert f"{' and '.join(axes)} reversed, and was turned back" in caplog.text
    as_worn = wekahar.predict(model, reversed_, as_worn=True).windows
    assert not as_worn["confidence"].equals(expected["confidence"])


def test_each_spell_of_wear_is_turned_on_its_own(model):
    worn = NEW[XYZ].to_numpy()
    rows = wekahar.predict(model, recording(worn, still(60), worn * [1, -1, -1])).windows
    assert [key for key, _ in itertools.groupby(rows["turned"])] == ["", "y and z reversed"]
    assert list(rows["activity"][:60]) == list(rows["activity"][-60:])


def test_one_activity_alone_is_too_little_to_turn_on(model):
    walking = NEW[NEW["activity"] == "walk"]
    assert set(wekahar.predict(model, walking.assign(z=-walking["z"])).windows["turned"]) == {""}


def test_a_mirror_reverses_a_gyroscope_s_other_axes():
    ones = np.ones((1, 3, 1))
    found = turning.turned({"a.acc": ones, "a.gyro": ones, "b.acc": ones}, {"a": "x"})
    assert [each.ravel().tolist() for each in found.values()] == [
        [-1, 1, 1],
        [1, -1, -1],
        [1, 1, 1],
    ]


def test_adapting_learns_a_person_and_keeps_the_rest(model, tmp_path):
    """This person's running is half way to everyone else's sitting."""

    def person(seed):
        frame = study_frame(subjects=1, seconds=40, seed=seed)
        run, sit = (frame.loc[frame["activity"] == name, XYZ].to_numpy() for name in ("run", "sit"))
        frame.loc[frame["activity"] == "run", XYZ] = 0.2 * run + 0.8 * sit[::-1]
        return frame

    wekahar.adapt(model, person(20), only_activities="run").save(tmp_path / "own")
    before, after = (
        wekahar.predict(each, person(21), unknown=0, as_worn=True).confusion.per_class["recall"]
        for each in (model, tmp_path / "own")
    )
    assert before["run"] < 0.5 < after["run"]
    assert after["sit"] == after["walk"] == 1


def test_adapting_takes_one_person(model, study):
    with pytest.raises(WekaharError, match="--only-subjects"):
        wekahar.adapt(model, study)


def test_only_the_very_recordings_trained_on_are_said_to_flatter(model, study, caplog):
    assert wekahar.predict(model, NEW).scores["trained_on"] == []  # Also called p1.
    assert "flatters" not in caplog.text
    known = pd.read_csv(study).query("subject == 'p2'").assign(subject="someone")
    assert wekahar.predict(model, known).scores["trained_on"] == ["the data frame"]
    assert "flatters" in caplog.text


def test_a_summary_splits_bouts_at_the_hour_and_at_midnight(model, tmp_path):
    worn = NEW[XYZ].to_numpy()
    labels = wekahar.predict(model, recording(worn, still(60), start="2026-03-14 22:59"))
    hours, days = labels.summary("hour"), labels.summary("day")
    assert list(hours["hour"]) == ["2026-03-14T22:00", "2026-03-14T23:00", "2026-03-15T00:00"]
    assert hours[["wear", "run", "non-wear"]].to_numpy().tolist() == [
        [60, 60, 0],
        [180, 20, 3420],
        [0, 0, 180],
    ]
    assert days[["day", "wear"]].to_numpy().tolist() == [["2026-03-14", 240], ["2026-03-15", 0]]
    assert list(wekahar.predict(model, NEW).summary("day")["day"]) == ["day 1"]
    wekahar.draw_timeline(labels, tmp_path / "t.svg")
    assert "2026-03-15" in (tmp_path / "t.svg").read_text()


def test_autumn_s_repeated_hour_is_two_rows(model):
    day = recording(NEW[XYZ].to_numpy(), start="2026-10-25 00:58Z")
    hours = wekahar.predict(model, day, timezone="Europe/Oslo").summary("hour")
    assert list(hours["hour"]) == ["2026-10-25T02:00+0200", "2026-10-25T02:00+0100"]
    assert list(hours["wear"]) == [120, 120]


def test_the_timeline_follows_the_clock_when_it_is_put_back(model, tmp_path):
    day = recording(NEW[XYZ].to_numpy(), start="2026-10-25 11:58Z")
    wekahar.draw_timeline(wekahar.predict(model, day, timezone="Europe/Oslo"), tmp_path / "t.svg")
    assert "13:00" in (tmp_path / "t.svg").read_text()


def test_an_activity_has_one_colour_in_all_of_a_model_s_timelines(model, tmp_path):
    labels = wekahar.predict(model, NEW, only_activities="walk", unknown=0)
    wekahar.draw_timeline(labels, tmp_path / "t.svg")
    assert COLOURS[2].lower() in (tmp_path / "t.svg").read_text()


def test_a_recording_that_never_varies_is_not_worn(model, caplog):
    assert wekahar.predict(model, recording(still(2, noise=0))).totals.to_dict() == {
        "non-wear": 120
    }
    assert "worn elsewhere" not in caplog.text


def test_adapting_again_says_what_it_builds_on(model, caplog):
    wekahar.adapt(wekahar.adapt(model, NEW), NEW)
    assert caplog.text.count("already adapted to p1") == 1


@pytest.mark.parametrize(
    "change",
    [
        {"window": 50},
        {"rate": 30},
        {"gravity": False},
        {"features": ""},
        {"training": {"adapted_to": 3}},
        {"fingerprints": {"p1": [10**30]}},
    ],
)
def test_a_card_that_was_changed_is_refused(model, tmp_path, change):
    model.save(tmp_path / "sound")
    with ZipFile(tmp_path / "sound") as sound, ZipFile(tmp_path / "changed", "w") as changed:
        changed.writestr("recipe.json", json.dumps(json.loads(sound.read("recipe.json")) | change))
        for name in set(sound.namelist()) - {"recipe.json"}:
            changed.writestr(name, sound.read(name))
    with pytest.raises(WekaharError, match="damaged"):
        wekahar.load_model(tmp_path / "changed")


def test_an_activity_that_the_data_lacks_shows_no_score(model):
    text = str(wekahar.predict(model, NEW, only_activities="run,walk").confusion)
    assert "        ?       ?          ?        0  b = sit" in text


def test_labels_never_replace_a_model_nor_an_export_a_user_s_arff(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels, table = wekahar.predict(model, NEW), wekahar.extract(wekahar.read(NEW))
    for _ in range(2):
        model.save("m.wekahar")
        table.to_arff("ours.arff")
    (tmp_path / "mine.arff").write_text("@relation mine\n")
    for write, name, cause in (
        (labels.to_csv, "m.wekahar", "holds a model"),
        (table.to_arff, "mine.arff", "would be replaced"),
        (model.save, "-", "file name"),
    ):
        with pytest.raises(WekaharError, match=cause):
            write(name)


def actigraph(path, *parts):
    """ActiLife's export, which repeats the last sample while the device sleeps."""
    rows = (pd.DataFrame(np.vstack(parts)) / 9.81).to_csv(index=False, header=False)
    path.write_text(
        "--- Data File Created By ActiGraph GT3X+ ActiLife v6 at 25 Hz ---\n"
        f"Accelerometer X,Accelerometer Y,Accelerometer Z\n{rows}"
    )
    return path


def asleep(minutes):
    return still(minutes, noise=0)


def test_a_short_idle_sleep_is_wear_of_an_unknown_activity(model, tmp_path, caplog):
    worn = NEW[XYZ].to_numpy()[:2000]
    labels = wekahar.predict(model, actigraph(tmp_path / "a.csv", worn, asleep(10), worn[::-1]))
    assert "non-wear" not in labels.totals
    assert labels.totals["unknown"] == pytest.approx(600, abs=8)
    assert labels.summary()["wear"].item() == pytest.approx(760, abs=1)
    assert "worn elsewhere" not in caplog.text


def test_idle_sleeps_count_towards_a_still_hour(model, tmp_path):
    worn, rest = NEW[XYZ].to_numpy()[:2000], [still(0.2), asleep(21)] * 3
    bouts = wekahar.predict(model, actigraph(tmp_path / "a.csv", worn, *rest, worn[::-1])).bouts
    assert set(bouts.query("80 < end < 3897")["activity"]) == {"non-wear"}


def test_filler_is_not_worn_however_short(model):
    worn = NEW[XYZ].to_numpy()[:2000]
    labels = wekahar.predict(model, recording(worn, np.zeros((500, 3)), worn[::-1]))
    assert labels.totals["non-wear"] == 20


def test_adapting_leaves_out_windows_that_bridge_a_long_hole(model, caplog):
    wekahar.adapt(model, NEW[~NEW["time"].between(9.01, 9.79)])
    assert "left out 1 of the windows" in caplog.text


def test_separate_bouts_are_scored_before_any_smoothing(model):
    apart = NEW.assign(time=NEW["time"] + NEW["time"] // 80 * 60)
    rough, *smoothed = (
        wekahar.predict(model, apart, smooth=s).scores for s in ("none", None, "12s")
    )
    assert smoothed == [rough | {"before_smoothing": True}] * 2
    assert not rough["before_smoothing"]


def test_an_adapted_model_is_not_adapted_to_a_second_person(model):
    unnamed = NEW.drop(columns="subject")
    own = wekahar.adapt(wekahar.adapt(wekahar.adapt(model, unnamed), NEW), unnamed)
    with pytest.raises(WekaharError, match="adapted to p1.*is of p2"):
        wekahar.adapt(own, NEW.assign(subject="p2"))
