"""`gpuvet bench` with a stand-in PyTorch that fails; tests/real has a working one."""

import pytest
from product import gpuvet_json
from stand_ins import Venv

# The guide's benchmark makes its inputs with randn, and the measured cases with rand.
TORCH = """
import os
__version__ = "2.5.1"
set_num_threads = manual_seed = set_grad_enabled = matmul = lambda *arguments: None
def randn(*shape): {guide}
def rand(*shape, device): {case}
"""
NO_MEMORY = "raise RuntimeError('out of memory')"
ABORT = "os.abort()"
PRESET = ("--preset", "torch-guide")


@pytest.fixture
def bench(tmp_path):
    venv = Venv(tmp_path / "env").add_torch(cuda=None)

    def run(*arguments, guide="pass", case=NO_MEMORY):
        venv.write("torch/__init__.py", TORCH.format(guide=guide, case=case))
        options = ("--size", 64, "--seconds", 0.02, "--backend", "torch", "--python", venv.folder)
        return gpuvet_json("bench", *arguments, *options, env={"CUDA_VISIBLE_DEVICES": ""})

    return run


def test_the_rows_after_a_crash_say_why_they_were_not_measured(bench):
    done = bench("gemm", "conv", case=ABORT)
    first, second = done.record["measurements"]
    assert (first["outcome"], second["outcome"]) == ("crashed", "skipped")
    assert second["reason"] == "PyTorch was not run again after it failed"


def test_a_crash_in_the_guides_benchmark_is_no_skip(bench):
    done = bench(*PRESET, guide=ABORT)
    assert (done.status, done.ids("error")) == (1, ["benchmark-crash"])
    assert "SIGABRT" in done.record["guide_timings"][0]["remark"]


def test_an_error_in_the_guides_benchmark_leaves_the_cases_to_be_measured(bench):
    done = bench(*PRESET, guide=NO_MEMORY, case="raise ValueError('no such kernel')")
    (row,) = done.record["measurements"]
    assert (row["outcome"], row["reason"]) == ("failed", "ValueError: no such kernel")
    assert "RuntimeError: out of memory" in done.record["guide_timings"][0]["remark"]


def test_a_lack_of_memory_is_a_skip_and_keeps_the_guides_timing(bench):
    done = bench(*PRESET)
    assert (done.status, done.record["measurements"][0]["outcome"]) == (0, "skipped")
    assert done.record["guide_timings"][0]["guide_way"] > 0
