import math

import pytest

from scanloom.errors import InputError
from scanloom.variables import number_from_environment, time_limit_from_environment


@pytest.mark.parametrize(("text", "number"), [("", 5), ("0.5", 0.5), (" 2 ", 2), ("0", 0)])
def test_a_number_is_read(monkeypatch, text, number):
    monkeypatch.setenv("MINUTES", text)
    assert number_from_environment("MINUTES", 5, allow_zero=True) == number


@pytest.mark.parametrize("text", ["ten", "-1", "0", "nan", "inf"])
def test_a_bad_value_is_named(monkeypatch, text):
    monkeypatch.setenv("MINUTES", text)
    with pytest.raises(InputError, match=f"MINUTES is '{text}', but must be a number above 0"):
        number_from_environment("MINUTES", 5)


@pytest.mark.parametrize(("text", "number"), [("", 5), ("0.5", 0.5), ("0", 0), ("-1", 0), ("inf", math.inf)])
def test_a_time_limit_may_be_negative_or_infinite(monkeypatch, text, number):
    monkeypatch.setenv("MINUTES", text)
    assert time_limit_from_environment("MINUTES", 5) == number


@pytest.mark.parametrize("text", ["ten", "nan"])
def test_a_time_limit_must_be_a_number(monkeypatch, text):
    monkeypatch.setenv("MINUTES", text)
    with pytest.raises(InputError, match=f"MINUTES is '{text}', but must be a number"):
        time_limit_from_environment("MINUTES", 5)
