"""A model and a recording must be of one position, where both name theirs."""

import io
from dataclasses import replace

import pandas as pd
import pytest
from support import study_frame

import wekahar
from wekahar.errors import DataError
from wekahar.models import suiting

NEW = study_frame(subjects=1, seed=5)


def at(prefix, table=NEW):
    return table.rename(columns={axis: prefix + axis for axis in "xyz"})


def with_card(model, **changes):
    return replace(model, card=model.card.model_copy(update=changes))


@pytest.fixture(scope="module")
def plain(study):
    return wekahar.train(study, features="ulster27")


@pytest.fixture(scope="module")
def thigh():
    return wekahar.train(at("thigh_acc_", study_frame()), features="ulster27")


def test_a_stream_from_another_position_is_refused(thigh):
    def labels(prefix, **options):
        text = at(prefix).drop(columns=["subject", "activity"]).to_csv(index=False)
        return list(wekahar.Stream(thigh).read(io.BytesIO(text.encode()), options))

    with pytest.raises(DataError, match="thigh.*back.*--sensors acc"):
        labels("back_acc_")
    assert labels("back_acc_", sensors="acc") and labels("thigh_acc_") and labels("")


@pytest.mark.parametrize(
    ("table", "options", "positions"),
    [
        (at("thigh_acc_"), {}, ["thigh"]),
        (at("LeftWristAcc"), {}, ["left_wrist"]),
        (at("thigh_"), {"columns": "x=thigh_x,y=thigh_y,z=thigh_z"}, ["thigh"]),
        (NEW.assign(placement="Lower back"), {}, ["lower_back"]),
        (NEW.assign(sensor="hip acc"), {}, ["hip"]),
        (at("imu_"), {}, []),
        (NEW.assign(device="A7"), {}, []),
        (NEW.rename(columns={"x": "front_back"}), {"columns": "x=front_back,y=y,z=z"}, []),
    ],
)
def test_a_lone_position_is_known_and_renames_no_sensor(table, options, positions):
    found = wekahar.read(table, **options)
    assert [sensor.name for sensor in found.sensors] == ["acc"]
    assert suiting.positions(found) == positions


@pytest.mark.parametrize("table", [at("back_acc_"), NEW.assign(position="back")])
def test_another_position_is_refused_until_it_is_named(thigh, table, caplog):
    with pytest.raises(DataError, match="thigh.*back.*--sensors acc"):
        wekahar.predict(thigh, table)
    assert len(wekahar.predict(thigh, table, sensors="acc").windows)
    assert "trained at the position thigh" in caplog.text


def test_a_position_in_the_name_of_the_model_s_sensor_counts(plain):
    card = with_card(plain, sensors=["thigh.acc"]).card
    with pytest.raises(DataError, match="thigh.*back"):
        suiting.suitable(card, at("back_acc_"), {})


@pytest.mark.parametrize("prefix", ["", "imu_", "thigh_acc_", "left_thigh_"])
def test_the_same_position_or_none_is_accepted(thigh, prefix):
    assert len(wekahar.predict(thigh, at(prefix)).windows)


def test_a_model_of_no_position_takes_any(plain):
    assert len(wekahar.predict(plain, at("back_acc_")).windows)


def test_a_word_in_a_file_s_name_is_no_known_position(thigh, tmp_path):
    NEW.to_csv(tmp_path / "hand_washing.csv", index=False)
    assert len(wekahar.predict(thigh, tmp_path).windows)


def test_of_several_positions_the_model_gets_its_own(thigh):
    both = pd.concat([at("back_"), at("thigh_")[["thigh_x", "thigh_y", "thigh_z"]]], axis=1)
    assert suiting.suitable(thigh.card, both, {}).sensors[0].name == "thigh.acc"
    with pytest.raises(DataError, match="--sensors back.acc"):
        suiting.suitable(thigh.card, both.rename(columns=lambda c: c.replace("thigh", "hip")), {})


def test_one_file_from_elsewhere_is_found_in_a_folder(thigh, tmp_path, caplog):
    for (subject, table), place in zip(
        study_frame(subjects=2).groupby("subject"), ("thigh_", "back_"), strict=True
    ):
        at(place, table).to_csv(tmp_path / f"{subject}.csv", index=False)
    with pytest.raises(DataError, match="thigh.*back"):
        wekahar.predict(thigh, tmp_path)
    assert "thigh, back never overlap" in caplog.text
    assert len(wekahar.predict(thigh, tmp_path, only_subjects="p1").windows)
