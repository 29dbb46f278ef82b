"""`gpuvet compare` on real libraries, on the simulated GPU and on saved records."""

import json
import shutil

import pytest
import sim
import slowed_openblas
from product import ROOT, gpuvet, gpuvet_json, refusal
from stand_ins import Venv

RELEASED = ROOT / "tests/records/0.1.0-bench.json"
OPENBLAS = ("--backend", "openblas", "--size", 256, "--threads", 1)
GPU = ("--backend", "cublas", "--size", 256)


def bench(file, arguments, env=None):
    done = gpuvet("bench", *arguments, "-o", file, env=env)
    assert file.exists(), done.stderr
    return file


def cpu_bench(file, env):
    """Trusted however busy the machine is: the slowdowns here are severalfold."""
    record = json.loads(bench(file, OPENBLAS, env).read_text())
    record["findings"] = [one for one in record["findings"] if one["id"] != "cpu-too-busy"]
    file.write_text(json.dumps(record))
    return file


def suspects(done):
    return [one for one in done.record["compared"]["differences"] if one["suspected"]]


@pytest.fixture(scope="module")
def haswell(tmp_path_factory):
    file = tmp_path_factory.mktemp("cpu") / "before.json"
    return cpu_bench(file, {"OPENBLAS_CORETYPE": "Haswell"})


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    file = tmp_path_factory.mktemp("gpu") / "before.json"
    return bench(file, GPU, sim.variables(gflops=100, driver="580.65.06"))


def test_an_older_core_type_is_slower_and_named(haswell, tmp_path):
    after = cpu_bench(tmp_path / "after.json", {"OPENBLAS_CORETYPE": "Nehalem"})
    done = gpuvet_json("compare", haswell, after)
    assert (done.status, done.ids("error")) == (1, ["slower-than-before"])
    (cause,) = suspects(done)
    assert [cause[k] for k in ("name", "before", "after")] == [
        "OPENBLAS_CORETYPE",
        "Haswell",
        "Nehalem",
    ]
    back = gpuvet_json("compare", after, haswell)
    assert (back.status, back.record["comparisons"][0]["verdict"]) == (0, "faster")


def test_a_swapped_library_is_slower_and_named(haswell, tmp_path):
    folder = slowed_openblas.build(tmp_path / "swapped", 0.8)
    env = {"OPENBLAS_CORETYPE": "Haswell", "LD_LIBRARY_PATH": folder}
    done = gpuvet_json("compare", haswell, cpu_bench(tmp_path / "after.json", env))
    (cause,) = suspects(done)
    assert (done.status, cause["kind"], cause["name"]) == (1, "library", "openblas")
    assert cause["after"].endswith("swapped/libopenblas.so.0")


def test_redaction_is_no_change(tmp_path):
    home = tmp_path / "ann"
    env = {"HOME": home, "LD_LIBRARY_PATH": slowed_openblas.build(home / "lib", 0)}
    shared = bench(tmp_path / "shared.json", OPENBLAS, env)
    plain = bench(tmp_path / "plain.json", (*OPENBLAS, "--no-redact"), env)
    assert "~/lib/libopenblas" in shared.read_text()
    assert f"{home}/lib/libopenblas" in plain.read_text()
    done = gpuvet_json("compare", shared, plain, "--no-redact", env=env)
    kinds = {one["kind"] for one in done.record["compared"]["differences"]}
    assert kinds & {"library", "variable"} == set()


def test_a_driver_that_slows_every_kernel_is_not_hidden_by_the_control(simulated, tmp_path):
    after = bench(tmp_path / "after.json", GPU, sim.variables(gflops=85, driver="580.95.05"))
    done = gpuvet_json("compare", simulated, after)
    (row,) = done.record["comparisons"]
    assert (done.status, row["verdict"], row["moved"]) == (1, "slower", "rate")
    assert row["change"] == pytest.approx(-0.15, abs=0.01)
    assert row["ratio_change"] == pytest.approx(0, abs=0.02)
    assert row["simulated"] and done.record["simulated"]
    assert [cause["name"] for cause in suspects(done)] == ["NVIDIA driver"]
    assert "580.65.06 -> 580.95.05" in gpuvet("compare", simulated, after).stdout
    tolerant = gpuvet_json("compare", simulated, after, "--threshold", "20%")
    assert (tolerant.status, tolerant.record["compared"]["verdict"]) == (0, "same")


def test_a_harmless_driver_update_is_listed_and_not_blamed(simulated, tmp_path):
    after = bench(tmp_path / "after.json", GPU, sim.variables(gflops=100, driver="580.95.05"))
    done = gpuvet_json("compare", simulated, after)
    assert (done.status, done.record["compared"]["verdict"], suspects(done)) == (0, "same", [])
    assert [one["name"] for one in done.record["compared"]["differences"]] == ["NVIDIA driver"]


@pytest.mark.parametrize("harm", [{"fault": "nan"}, {"init_status": 803}])
def test_a_driver_that_breaks_a_row_is_a_regression(simulated, tmp_path, harm):
    after = bench(tmp_path / "after.json", GPU, sim.variables(gflops=100, **harm))
    done = gpuvet_json("compare", simulated, after)
    assert (done.status, done.ids("error")) == (1, ["row-now-fails"])


def test_a_comparison_is_drawn_again_whole(simulated, tmp_path):
    after = bench(tmp_path / "after.json", GPU, sim.variables(gflops=50))
    first = gpuvet("compare", simulated, after, "--no-redact", "-o", tmp_path / "result.json")
    again = gpuvet("report", tmp_path / "result.json", "--no-redact")
    assert (again.status, again.stdout) == (1, first.stdout)
    assert "itself a comparison" in refusal("compare", after, tmp_path / "result.json")


def test_released_records_are_inconclusive_and_say_why():
    done = gpuvet_json("compare", RELEASED, RELEASED)
    assert (done.status, done.ids("note")) == (0, ["comparison-inconclusive"])
    assert [row["verdict"] for row in done.record["comparisons"]] == ["inconclusive"] * 3


def test_a_folder_or_a_pattern_finds_the_slow_machine(simulated, tmp_path):
    for node in range(40):
        record = json.loads(simulated.read_text())
        record["machine"]["id"] = str(node)
        for row in record["measurements"]:
            row["rate"] *= 0.8 if node == 17 else 1 + node % 5 / 200
        (tmp_path / f"node{node}.json").write_text(json.dumps(record))
    (tmp_path / "job.log").write_text("not a record")
    for argument in (".", "node*.json", f"../{tmp_path.name[:-1]}?/*.json"):
        done = gpuvet_json("compare", argument, cwd=tmp_path)
        assert (done.status, done.ids("error")) == (1, ["slower-than-peers"])
        assert "node17.json" in done.record["verdict"]["summary"]


def test_two_records_of_a_folder_are_taken_by_age(tmp_path):
    shutil.copy(RELEASED, tmp_path / "before.json")
    record = {**json.loads(RELEASED.read_text()), "created": "2099-01-01T00:00:00Z"}
    (tmp_path / "after.json").write_text(json.dumps(record))
    assert "./before.json -> ./after.json" in gpuvet("compare", ".", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    "arguments, message",
    [
        ([], "needs two records"),
        ([RELEASED], "needs two records"),
        (["-", "-"], "only one record"),
        (["*.json"], "no file matches '*.json'"),
        (["."], "has no .json or .html file"),
        ([RELEASED, RELEASED, "--threshold", "lots"], "written as 5, 5% or 0.05"),
        (["x"] * 10001, "at most 10000 records"),
    ],
)
def test_bad_usage_is_named(tmp_path, arguments, message):
    assert message in refusal("compare", *arguments, cwd=tmp_path)


def test_a_lower_power_limit_is_named(simulated, tmp_path):
    env = sim.variables(gflops=80, driver="580.65.06", power_limit=120, clock_now_mhz=1400)
    done = gpuvet_json("compare", simulated, bench(tmp_path / "after.json", GPU, env))
    (cause,) = suspects(done)
    assert (done.status, cause["name"], cause["after"]) == (1, "GPU 0 power limit", "120 W")


QUICK_GPU = ("--backend", "cublas", "--size", 32, "--seconds", 0.02)


def test_a_gpu_that_is_gone_is_a_regression_and_one_that_is_not_chosen_is_none(tmp_path):
    both = bench(tmp_path / "both.json", QUICK_GPU, sim.variables(gpus=2))
    done = gpuvet_json("compare", both, bench(tmp_path / "one.json", QUICK_GPU, sim.variables()))
    assert (done.status, done.ids("error")) == (1, ["row-now-fails"])
    assert "GPU 1 is gone" in done.record["comparisons"][0]["reason"]
    chosen = bench(tmp_path / "chosen.json", (*QUICK_GPU, "--device", 0), sim.variables(gpus=2))
    done = gpuvet_json("compare", both, chosen)
    assert (done.status, len(done.record["compared"]["uncompared"])) == (0, 1)


@pytest.mark.parametrize(
    "settings, variables, cause",
    [
        ({"driver": "590.44.01", "init_status": 803}, {}, "NVIDIA driver"),
        ({}, {"CUDA_VISIBLE_DEVICES": "-1"}, "CUDA_VISIBLE_DEVICES"),
    ],
)
def test_what_took_the_gpu_away_is_named(tmp_path, settings, variables, cause):
    before = bench(tmp_path / "before.json", QUICK_GPU, sim.variables())
    after = bench(tmp_path / "after.json", QUICK_GPU, {**sim.variables(**settings), **variables})
    assert [one["name"] for one in suspects(gpuvet_json("compare", before, after))] == [cause]


def test_a_row_that_fails_in_every_record_is_listed(tmp_path):
    failing = bench(tmp_path / "nan.json", QUICK_GPU, sim.variables(fault="nan"))
    (row,) = gpuvet_json("compare", failing, failing).record["compared"]["uncompared"]
    assert "NaN" in row["reason"]


@pytest.mark.parametrize("code", ["", "def start(): return ctypes.CDLL('libcuda.so.1')\n"])
def test_a_plain_check_does_not_end_the_error_of_a_package_that_it_skips(tmp_path, code):
    venv = Venv(tmp_path / "env")
    files = []

    def trend_after(source, *options):
        venv.write("mine.py", code + source)
        record = venv.check(*options).record
        record["created"] = f"2025-01-0{len(files) + 1}T00:00:00Z"
        files.append(tmp_path / f"{len(files)}.json")
        files[-1].write_text(json.dumps(record))
        return gpuvet("compare", *files).status

    trend_after("", "--import", "mine")
    assert trend_after("import absent", "--import", "mine") == 1
    assert trend_after("import absent") == 1
    assert trend_after("", "--import", "mine") == 0


def test_a_narrower_check_does_not_answer_for_a_pair_or_a_fleet(tmp_path):
    venv = Venv(tmp_path / "env")
    venv.write("broken.py", "import absent")
    venv.write("fine.py", "")

    def two_machines(name, imports):
        folder = tmp_path / name
        folder.mkdir()
        record = venv.check("--import", imports).record
        for node in "ab":
            record["machine"]["id"] = node
            (folder / f"{node}.json").write_text(json.dumps(record))
        return folder

    def warnings_after(name, imports):
        fleet = [before, two_machines(name, imports)]
        pair = [side / "a.json" for side in fleet]
        return [gpuvet_json("compare", *files).ids("warning") for files in (pair, fleet)]

    before = two_machines("before", "broken")
    assert warnings_after("narrow", "fine") == [["record-has-error"]] * 2
    venv.write("broken.py", "")
    assert warnings_after("repaired", "broken") == [[]] * 2


@pytest.mark.parametrize(
    "name, is_cause",
    [("GOMP_CPU_AFFINITY", True), ("OMP_NUM_THREADS", False), ("OMP_DYNAMIC", False)],
)
def test_only_a_variable_that_reaches_the_worker_is_a_cause(haswell, tmp_path, name, is_cause):
    record = json.loads(haswell.read_text())
    record["machine"]["variables"][name] = "1"
    (row,) = record["measurements"]
    row.update(rate=row["rate"] / 9, seconds=row["seconds"] * 9)
    row["samples"] = [seconds * 9 for seconds in row["samples"]]
    for one in row["rounds"]:
        one["seconds"] *= 9
    (tmp_path / "after.json").write_text(json.dumps(record))
    done = gpuvet_json("compare", haswell, tmp_path / "after.json")
    assert (done.status, [one["name"] for one in suspects(done)]) == (1, [name] * is_cause)


def test_no_record_is_written_over(tmp_path):
    kept = shutil.copy(RELEASED, tmp_path / "before.json")
    assert "write over" in refusal("compare", kept, RELEASED, "-o", kept)
    assert kept.read_bytes() == RELEASED.read_bytes()
    assert "only rates" in refusal("compare", kept, RELEASED, "--format", "gbench")
