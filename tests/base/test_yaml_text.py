import pytest
import yaml

from airvane.base.yaml_text import Unquoted, dumped


@pytest.mark.parametrize("text", ["0123", "no", "", "a: b #c", "é\n", " a\n\n b \n\n", "\ta\r\nb", "x\n---\ny: 1"])
def test_text_is_read_back_as_the_same_text(text):
    assert yaml.safe_load(dumped({"key": [text]})) == {"key": [text]}


def test_unquoted_text_may_be_a_number_or_a_truth_and_nothing_else():
    assert dumped([Unquoted("0123"), Unquoted("yes"), Unquoted("{a: b}")]) == "- 0123\n- yes\n- '{a: b}'\n"


def test_keys_keep_their_order_and_a_repeated_value_gets_no_anchor():
    shared = [1]

    assert dumped({"b": shared, "a": shared}) == "b:\n- 1\na:\n- 1\n"
