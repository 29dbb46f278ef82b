"""How the command line is read, and slips in it that must be refused."""

import json
import shutil

import pytest
from product import ROOT, gpuvet

RELEASED = ROOT / "tests/records/0.1.0-bench.json"


@pytest.mark.parametrize("option", [["-o", "a.json"], ["-oa.json"], ["--output=a.json"]])
def test_an_option_may_come_before_the_command(option, tmp_path):
    assert gpuvet(*option, "explain", cwd=tmp_path).status == 0
    assert json.loads((tmp_path / "a.json").read_text())["command"] == "explain"


@pytest.mark.parametrize("option", ["--gpu", "--driver"])
def test_all_refuses_what_a_single_check_refuses(option):
    single = gpuvet("check", option, "nonsense")
    every = gpuvet("check", "--all", option, "nonsense")
    assert (every.status, every.stdout, every.stderr) == (2, "", single.stderr)


@pytest.mark.parametrize("records", [".", "*.json"])
def test_compare_writes_over_its_last_result_but_over_no_record_that_it_found(records, tmp_path):
    for name in ("a.json", "b.json"):
        shutil.copy(RELEASED, tmp_path / name)
    for _ in range(2):
        assert gpuvet("compare", records, "-o", "result.json", cwd=tmp_path).status == 0
    done = gpuvet("compare", records, "-o", "a.json", cwd=tmp_path)
    assert done.status == 2 and "write over" in done.stderr
    assert (tmp_path / "a.json").read_bytes() == RELEASED.read_bytes()


def test_explain_says_when_no_message_was_piped_in():
    done = gpuvet("explain", "-")
    assert done.status == 2 and "standard input is empty" in done.stderr
