import inspect

import pytest
import typer.main

import wekahar
from wekahar import options
from wekahar.cli.commands import app
from wekahar.errors import OptionError
from wekahar.keywords import declared

CALLS = {"evaluate": "evaluate", "train": "train", "predict": "predict", "adapt": "adapt"}
CALLS |= {"export": "export_model", "run": "run", "inspect": "inspect"}


@pytest.mark.parametrize("command", CALLS)
def test_a_call_shows_its_keywords_and_takes_its_command_s_options(command):
    call = getattr(wekahar, CALLS[command])
    keywords = inspect.signature(call).parameters
    assert not [each for each in keywords.values() if each.kind is each.VAR_KEYWORD]
    shared = declared(options.Scoring) | declared(options.Predicting)
    flags = {each.name for each in typer.main.get_command(app).commands[command].params}
    if command == "inspect":  # How to cut windows belongs to its page.
        flags -= options.Cutting.__annotations__.keys()
    assert flags & shared.keys() <= keywords.keys()
    assert "source_rate: The sampling rate" in call.__doc__


def test_a_misspelt_keyword_is_named():
    with pytest.raises(OptionError, match="'overlapp'. Did you mean overlap"):
        wekahar.train("demo", overlapp=0.5)


def test_a_keyword_may_be_spelt_as_an_experiment_s_key():
    assert wekahar.read("demo", **{"only-subjects": "p001"}).subjects == ["p001"]
