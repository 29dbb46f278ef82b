"""A saved record is judged again from its facts."""

import json
import subprocess

import pytest
import report_records
from product import ROOT, gpuvet, gpuvet_json, refusal, variables
from stand_ins import Venv, on_gpu, only_error

DIAGNOSIS = ("verdict", "findings", "checks", "environments")


def diagnosis(record):
    return {key: record[key] for key in DIAGNOSIS}


def rediagnosed(path, **options):
    return gpuvet_json("report", path, "--rediagnose", **options)


def saved_without_diagnosis(record, path):
    path.write_text(json.dumps({**record, "verdict": {}, "findings": [], "checks": []}))
    return path


@pytest.mark.parametrize("kind", ["healthy", "broken", "bench", "watch", "deps"])
def test_the_facts_alone_give_the_same_diagnosis(tmp_path, kind):
    record = report_records.record(kind)
    again = rediagnosed(saved_without_diagnosis(record, tmp_path / "a.json"))
    assert diagnosis(again.record) == diagnosis(record)
    assert again.status == (record["verdict"]["status"] == "broken")
    assert again.record["diagnosed_by"] == record["gpuvet_version"]


def test_a_fix_that_was_tried_is_judged_without_the_machine(tmp_path):
    venv = Venv(tmp_path / "env").add_torch()
    (tmp_path / "stray").mkdir()
    (tmp_path / "stray/libcublas.so.12").write_text("no library")
    record = venv.check("--static", env={"LD_LIBRARY_PATH": tmp_path / "stray"}).record
    (tmp_path / "env").rename(tmp_path / "gone")
    error = only_error(rediagnosed(saved_without_diagnosis(record, tmp_path / "a.json")))
    assert error["evidence"][-1] == "tried: in the model, the fix clears this"
    assert [step["kind"] for step in error["remedy"]] == ["path-change"]


def test_every_environment_of_all_is_judged_again(tmp_path):
    Venv(tmp_path / ".venv").add_torch(cuda=None)
    record = gpuvet_json("--all", "--gpu", "8.6", env={"HOME": tmp_path}, cwd=tmp_path).record
    again = rediagnosed(saved_without_diagnosis(record, tmp_path / "a.json"))
    assert "cpu-build" in again.ids("error") and diagnosis(again.record) == diagnosis(record)


@pytest.mark.parametrize("name", ["a.json", "a.html"])
def test_the_commands_of_a_redacted_record_still_run(tmp_path, name):
    home = tmp_path / "home/xiao ming"
    venv = Venv(home / "my env").add_torch()
    venv.write("torch/__init__.py", "import sympy_is_absent")
    env = {**on_gpu(), "HOME": home}
    gpuvet("--python", venv.folder, "-o", tmp_path / name, env=env)
    again = rediagnosed(tmp_path / name)
    assert diagnosis(again.record) == diagnosis(gpuvet_json("report", tmp_path / name).record)
    assert "xiao" not in again.stdout and "standin" not in again.stdout
    (step,) = only_error(again)["remedy"]
    done = subprocess.run(step["command"], shell=True, env=variables(env), capture_output=True)
    assert b"No module named 'sympy_is_absent'" in done.stderr


@pytest.mark.parametrize("name", ["check.json", "bench.html", "bench.json", "watch.json"])
def test_a_record_that_lacks_the_facts_is_refused_and_still_opens(name):
    path = ROOT / f"tests/records/0.1.0-{name}"
    assert "saved it without all the facts" in refusal("report", path, "--rediagnose")
    assert gpuvet("report", path).status in (0, 1)


def test_a_comparison_and_a_damaged_record_are_refused(tmp_path):
    comparison = ROOT / "tests/records/0.1.0-compare.json"
    assert "compare its records again" in refusal("report", comparison, "--rediagnose")
    path = saved_without_diagnosis(
        {**report_records.record("broken"), "python": None}, tmp_path / "a.json"
    )
    assert "packages and no Python" in refusal("report", path, "--rediagnose")
