import pytest
from support import table_of

import wekahar
from wekahar.errors import WekaharError
from wekahar.io.renaming import Renaming


@pytest.mark.parametrize(
    "rules",
    [
        "WLK=walking, ups=walking,0=,walking=wlk",
        {"wlk": "walking", "ups": "walking", 0: None, "walking": "wlk"},
        "old;new\nwlk;walking\nups;walking\n0;\nwalking;wlk\n",
        "wlk,walking\nups,walking\n0\nwalking,wlk\n",
    ],
)
def test_renaming_merges_drops_and_does_not_chain(tmp_path, caplog, rules):
    if "\n" in rules:
        (tmp_path / "names.csv").write_text(rules)
        rules = tmp_path / "names.csv"
    table = table_of([[0], [1], [2], [3]], range(4), labels=("wlk", "0", "sit", "ups"))
    table = Renaming.parse(rules).table(table)
    assert [table.labels[code] for code in table.y] == ["walking", "sit", "walking"]
    assert list(table.X[:, 0]) == [0, 2, 3]
    assert "matched no activity for walking." in caplog.text


@pytest.mark.parametrize("rules", ["a=b,c", "a=b,A=c", "=b", "absent.csv"])
def test_bad_rules(rules):
    with pytest.raises(WekaharError, match="--rename"):
        Renaming.parse(rules)


def test_a_tables_recordings_are_renamed_with_it(study):
    table = wekahar.read(wekahar.extract(wekahar.read(study)), rename="run=Walk,sit=")
    assert table.recordings.activities == list(table.labels) == ["walk"]
