"""Google Benchmark's own compare.py reads `--format gbench`."""

import json

import environments
import pytest
import sim
from product import CACHE, gpuvet, succeed

COMPARE = CACHE / "sources/benchmark/tools/compare.py"
BENCH = ("bench", "gemm", "--backend", "cublas", "--size", "64", "--format", "gbench")


def saved(file, **settings):
    gpuvet(*BENCH, "-o", file, env=sim.variables(**settings))
    return json.loads(file.read_bytes())["benchmarks"]


def compared(before, after):
    python = environments.venv("scipy", "numpy", "scipy") / "bin/python"
    report = before.with_name("difference.json")
    succeed(python, "-B", COMPARE, "--dump_to_json", report, "benchmarks", before, after)
    return {row["name"]: row for row in json.loads(report.read_bytes())}


def test_compare_py_sees_a_simulated_gpu_at_half_its_rate_and_survives_a_failure(tmp_path):
    before, after, failed = (tmp_path / f"{name}.json" for name in ("before", "after", "failed"))
    name = saved(before, gflops=2)[0]["name"]
    assert name.startswith("gemm/cublas/f32/64x64x64/") and name.endswith("/gpu:0")
    saved(after, gflops=1)
    rows = compared(before, after)
    assert rows[f"{name}_median"]["measurements"][0]["time"] == pytest.approx(1, abs=0.1)
    assert rows[name]["utest"]["nr_of_repetitions"] > 1

    error = saved(failed, fault="nan")[0]
    assert error["name"] == name and error["error_occurred"] and error["error_message"]
    assert name in compared(before, failed)


def test_one_run_saves_the_record_and_gbench(tmp_path):
    quick = ("--backend", "builtin", "--size", 8, "--seconds", 0.01)
    gpuvet("bench", *quick, "-o", "a.json", "-o", "a.gbench.json", cwd=tmp_path)
    record = json.loads((tmp_path / "a.json").read_bytes())
    context = json.loads((tmp_path / "a.gbench.json").read_bytes())["context"]
    assert context["host_name"] == record["machine"]["id"] != ""
