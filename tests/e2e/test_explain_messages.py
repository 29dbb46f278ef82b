"""`explain` on pasted messages."""

import pytest
from error_messages import OF_ENVIRONMENTS, OF_JOBS, OF_LIBRARIES
from product import gpuvet_json, refusal


@pytest.mark.parametrize("id, message", [*OF_JOBS.items(), *OF_ENVIRONMENTS])
def test_the_best_match_comes_first(id, message):
    assert gpuvet_json("explain", message).record["explanations"][0]["id"] == id


@pytest.mark.parametrize("message, provider", OF_LIBRARIES)
def test_a_library_that_is_not_there_gets_its_provider(message, provider):
    record = gpuvet_json("explain", message).record
    assert record["explanations"][0]["id"] == "library-not-found"
    assert provider in record["verdict"]["summary"]


def test_a_library_that_is_there_is_not_called_missing():
    message = 'could not be found. Error loading "cublas64_12.dll" or one of its dependencies.'
    summary = gpuvet_json("explain", "[WinError 126] " + message).record["verdict"]["summary"]
    assert "comes with" not in summary
    assert "neither" in refusal("explain", "loaded libcublas.so.12")
