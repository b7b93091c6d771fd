import inspect

import pytest
import typer.main

import wekahar
from wekahar import options
from wekahar.cli.commands import app
from wekahar.errors import OptionError
from wekahar.keywords import declared, described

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


def test_help_opens_with_a_signature_that_can_be_read():
    assert len(str(inspect.signature(wekahar.evaluate))) < 1000


def test_no_option_s_help_gives_two_defaults():
    assert described(declared(options.Predicting)["overlap"]).endswith(
        "Default: a saved model's own, else 0."
    )


@pytest.mark.parametrize("command", CALLS)
def test_only_a_command_that_opens_a_model_or_an_experiment_takes_trust(command):
    takes = "trust" in inspect.signature(getattr(wekahar, CALLS[command])).parameters
    assert takes == (command in ("predict", "adapt", "export", "run"))


@pytest.mark.parametrize("name", sorted(set(wekahar.__all__) - {"WekaharError"}))
def test_every_public_name_has_an_example(name):
    assert ">>> " in getattr(wekahar, name).__doc__
