"""`gpuvet compare` on two folders of many machines, and on two checks."""

import json
import re
import shlex
import shutil

import pytest
import sim
from fleets import NEW_DRIVER, OLD_DRIVER, write_fleet
from product import gpuvet, gpuvet_json, refusal
from stand_ins import Venv, on_gpu


@pytest.fixture(scope="module")
def bench():
    options = ("--backend", "cublas", "--size", 256)
    return gpuvet_json("bench", *options, env=sim.variables(gflops=100)).record


def compared(folder, *arguments):
    return gpuvet_json("compare", *(arguments or ("before", "after")), cwd=folder)


def those(done, state):
    return [one["name"] for one in done.record["compared"]["machines"] if one["state"] == state]


def suspects(done):
    return [one["name"] for one in done.record["compared"]["differences"] if one["suspected"]]


def test_a_driver_that_slows_every_machine_is_named(bench, tmp_path):
    write_fleet(tmp_path, bench, slow=range(20))
    done = compared(tmp_path)
    assert (done.status, done.ids("error")) == (1, ["slower-than-before"])
    assert (len(those(done, "slower")), suspects(done)) == (20, ["NVIDIA driver"])
    text = gpuvet("compare", "before", "after", cwd=tmp_path).stdout
    assert "On all 20 machines" in text and f"{OLD_DRIVER} -> {NEW_DRIVER}" in text
    assert len(re.findall(r"^  slower +node\d\d +-2[0-2]%", text, re.M)) == 20


def test_one_slow_machine_does_not_blame_what_all_took(bench, tmp_path):
    write_fleet(tmp_path, bench, slow=[7])
    done = compared(tmp_path)
    assert (done.status, those(done, "slower"), suspects(done)) == (1, ["node07"], [])
    assert "19 machines took it unharmed" in done.record["findings"][0]["evidence"][-2]


def test_a_missing_machine_is_a_warning(bench, tmp_path):
    write_fleet(tmp_path, bench, missing=[3], new=1)
    done = compared(tmp_path)
    assert (done.status, done.verdict, done.ids("warning")) == (0, "unknown", ["machine-missing"])
    assert (those(done, "missing"), those(done, "added")) == (["node03"], ["node20"])


def test_an_unchanged_fleet_raises_nothing(bench, tmp_path):
    write_fleet(tmp_path, bench)
    done = compared(tmp_path)
    assert (done.status, done.record["findings"], len(those(done, "same"))) == (0, [], 20)
    assert done.record["compared"]["verdict"] == "same"


def test_patterns_are_paired_whether_or_not_a_shell_expands_them(bench, tmp_path):
    write_fleet(tmp_path, bench, slow=range(20))
    expanded = sorted(str(file.relative_to(tmp_path)) for file in tmp_path.glob("*/*.json"))
    for arguments in (["before/*.json", "after/*.json"], expanded, ["*/*.json"]):
        assert len(those(compared(tmp_path, *arguments), "slower")) == 20


def test_a_stray_or_cut_file_is_listed_and_stops_nothing(bench, tmp_path):
    write_fleet(tmp_path, bench, slow=[1])
    (tmp_path / "before/inventory.json").write_text('{"rack": 4}')
    (tmp_path / "after/node05.json").write_text(json.dumps(bench)[:500])
    done = compared(tmp_path)
    assert (done.status, those(done, "missing")) == (1, ["node05"])
    stray, cut = (one["reason"] for one in done.record["compared"]["uncompared"])
    assert "inventory.json" in stray and "cut short" in cut
    for file in (tmp_path / "after").iterdir():
        file.unlink()
    gpuvet(
        "compare", "before/node01.json", "before/node02.json", "-o", "after/a.json", cwd=tmp_path
    )
    (tmp_path / "before/inventory.json").unlink()
    assert "'after' holds no record" in refusal("compare", "before", "after", cwd=tmp_path)


def test_one_record_in_each_folder_is_a_pair(bench, tmp_path):
    write_fleet(tmp_path, bench, count=1, slow=[0])
    done = compared(tmp_path)
    assert (done.status, done.record["compared"]["mode"]) == (1, "pair")


def test_a_folder_for_each_machine_names_it(bench, tmp_path):
    write_fleet(tmp_path, bench, count=3, slow=[2])
    for file in list(tmp_path.glob("*/*.json")):
        file.with_suffix("").mkdir()
        file.rename(file.with_suffix("") / "bench.json")
    done = compared(tmp_path, "before/*/bench.json", "after/*/bench.json")
    assert those(done, "slower") == ["node02"]


def test_a_fleet_is_worded_in_chinese(bench, tmp_path):
    write_fleet(tmp_path, bench, slow=range(19), missing=[19])
    done = gpuvet("compare", "before", "after", "--lang", "zh", cwd=tmp_path)
    for words in ("在全部 19 台机器上", "NVIDIA 驱动", "缺少 1 台机器：node19", "19 台变慢"):
        assert words in done.stdout
    assert not re.search("machine |likely|changed|rows", done.stdout)


def test_two_checks_name_another_assumed_gpu(tmp_path):
    venv = Venv(tmp_path / "env").add_torch()
    for name, gpu in (("a.json", "RTX 3060"), ("b.json", "RTX 5090")):
        gpuvet("--static", "--python", venv.folder, "--gpu", gpu, "-o", tmp_path / name)
    differences = compared(tmp_path, "a.json", "b.json").record["compared"]["differences"]
    assert [(one["before"], one["after"]) for one in differences if one["name"] == "GPU"] == [
        ("RTX 3060", "RTX 5090")
    ]


def test_a_trend_of_checks_that_breaks_suggests_a_command_that_runs(tmp_path):
    for day, cuda in enumerate(("12.4", "12.4", None), start=1):
        record = Venv(tmp_path / f"env{day}").add_torch(cuda).check(env=on_gpu()).record
        record["created"] = f"2025-01-0{day}T00:00:00Z"
        (tmp_path / f"day {day}.json").write_text(json.dumps(record))
    done = gpuvet("compare", "day*.json", cwd=tmp_path)
    assert done.status == 1 and done.stdout.startswith("gpuvet: broken. PyTorch works in day 2")
    command = shlex.split(re.search(r"`(gpuvet report .*)`", done.stdout)[1])
    assert "error[cpu-build]" in gpuvet(*command[1:], cwd=tmp_path).stdout


def test_two_checks_lead_with_what_broke_and_with_the_framework(tmp_path):
    for name, version, cuda in (("works", "2.5.1", "12.4"), ("fails", "2.6.0", None)):
        venv = Venv(tmp_path / name).add_torch(cuda, version)
        record = venv.check(env=on_gpu()).record
        record["python"]["packages"][:0] = [
            {"name": f"a{i}", "version": version} for i in range(40)
        ]
        (tmp_path / f"{name}.json").write_text(json.dumps(record))
        shutil.rmtree(venv.folder)
    done = gpuvet("compare", "works.json", "fails.json", cwd=tmp_path)
    assert done.status == 1 and "PyTorch works in works.json and fails in fails.json" in done.stdout
    assert re.search(r"What changed\n +package +torch +2\.5\.1\S* -> 2\.6\.0", done.stdout)
    assert "cpu-build" in done.stdout and "GEMM" not in done.stdout
    assert compared(tmp_path, "fails.json", "works.json").status == 0
    assert compared(tmp_path, "works.json", "works.json").record["findings"] == []
