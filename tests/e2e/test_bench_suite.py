"""The whole of `gpuvet bench`: every workload in one table, and what explains a low rate."""

import copy
import json
import os
import pty
import re
import signal
import subprocess
import sys
import time

import pytest
import sim
from product import GPUVET, gpuvet, gpuvet_json, variables
from report_records import drawn

NO_VARIABLE = {"OPENBLAS_CORETYPE": None}


def simulated(*arguments, **settings):
    return gpuvet_json("bench", *arguments, env=sim.variables(**settings))


def gpu_rows(run):
    return [row for row in run.record["measurements"] if row["device"] == "gpu"]


def cublas(*arguments, seconds=0.02, **settings):
    options = ("--backend", "cublas", "--size", "33x20x300", "--seconds", seconds)
    return simulated(*options, *arguments, **settings)


@pytest.fixture(scope="module")
def default_run(tmp_path_factory):
    saved = tmp_path_factory.mktemp("bench") / "record.json"
    run = gpuvet("bench", "--verbose", "-o", saved, env=sim.variables(memory_mib=256))
    assert run.status == 0, run.stdout
    return run.stdout, json.loads(saved.read_text())


def test_the_default_run_has_every_workload_on_both_devices(default_run):
    text, record = default_run
    rows = record["measurements"]
    verified = {(row["workload"], row["device"]) for row in rows if row["verified"]}
    workloads = ("gemm", "conv", "alloc", "bandwidth")
    assert verified == {(workload, device) for workload in workloads for device in ("cpu", "gpu")}
    assert all(row["verified"] or row["outcome"] == "skipped" and row["reason"] for row in rows)
    for heading in ("GEMM, GFLOP/s", "Convolution, GFLOP/s", "Allocator", "Bandwidth, GB/s"):
        assert heading in text
    assert "simulated, not a performance figure" in text


@pytest.mark.parametrize("others_busy", [0, 0.5])
def test_the_default_run_has_ratios_unless_the_cpu_was_busy(default_run, others_busy):
    record = copy.deepcopy(default_run[1])
    # The tests beside this one decide what the run itself met.
    for row in record["measurements"]:
        if row["device"] == "cpu":
            row["conditions"] = {"readings": 1, "others_busy": others_busy}
    has_ratios = re.search(r"GPU/CPU.*\n.*\dx ", drawn(record, "text", "--verbose"))
    assert bool(has_ratios) == (others_busy == 0)


def test_the_default_run_has_the_convolution_that_frameworks_run(default_run):
    rows = [row for row in default_run[1]["measurements"] if row["backend"] == "cudnn"]
    types = {row["dtype"] for row in rows if row["variant"] == "forward NCHW" and row["verified"]}
    assert types == {"f32", "tf32"}


def test_each_rate_has_its_samples_rounds_and_control(default_run):
    for row in default_run[1]["measurements"]:
        if row["verified"]:
            assert len(row["samples"]) >= 3 * len(row["rounds"]) > 0
            assert all(one["control_seconds"] > 0 for one in row["rounds"])
            assert row["stopped"] in ("steady", "time-up") and row["verify_seconds"] > 0


def test_each_device_has_a_roof_and_no_rate_is_above_its_peak(default_run):
    record = default_run[1]
    assert [roof["device"] for roof in record["roofs"]] == ["cpu", "gpu"]
    judged = [row for row in record["measurements"] if row["share_of_peak"]]
    assert all(row["share_of_peak"] <= 1 and row["expected_rate"] for row in judged)
    types = {
        device: {row["dtype"] for row in judged if row["device"] == device}
        for device in ("cpu", "gpu")
    }
    assert types["gpu"] >= {"f32", "tf32", "f16", "bf16", "f64"}
    assert "f32" in types["cpu"] and types["cpu"] <= {"f32", "f64"}


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_without_verbose_the_rates_are_one_small_table(default_run, tmp_path, lang):
    saved = tmp_path / "record.json"
    saved.write_text(json.dumps(default_run[1]))
    paragraphs = gpuvet("report", saved, "--lang", lang).stdout.split("\n\n")
    (table,) = [paragraph.splitlines() for paragraph in paragraphs if "GPU/CPU" in paragraph]
    assert len(table) <= 14 and max(map(len, table)) <= 100
    assert table[1].count("GFLOP/s") == 2


def test_a_chinese_report_has_no_english_but_names(default_run):
    names = {"bench", "gpuvet", "verbose", "token", "malloc", "conv", "col", "alloc", "html", "sim"}
    text = drawn(default_run[1], "text", "--verbose", "--lang", "zh")
    speed = text[text.index("GEMM, GFLOP/s") :]
    assert set(re.findall(r"(?<![\w/.=-])(?!lib)[a-z]{3,}(?![\w/-])", speed, re.ASCII)) <= names


def test_markdown_names_the_options_of_its_bench():
    options = ["gemm", "--backend", "builtin", "--size", "8x4x2", "--seconds", "0.01"]
    markdown = gpuvet("bench", *options, "--rounds", 3, "--format", "md").stdout
    assert f"\ngpuvet bench {' '.join(options)} --rounds 3\n" in markdown


def test_only_a_large_cpu_row_gets_the_time_that_is_left():
    def rounds_of(size):
        run = gpuvet_json("bench", "gemm", "--backend", "builtin", "--threads", 1, "--size", size)
        return run.record["measurements"][0]["rounds"]

    assert len(rounds_of(64)) == 11
    started = time.monotonic()
    rounds = rounds_of(700)
    # A slow machine only takes longer.
    assert time.monotonic() - started > 13
    assert all(one["team_control_seconds"] > 0 < one["clock_control_seconds"] for one in rounds)


def test_rounds_are_as_many_as_asked_on_both_devices():
    options = ("--backend", "builtin", "--size", 8, "--seconds", 0.01, "--rounds", 13)
    rows = simulated(*options).record["measurements"]
    assert [(row["device"], len(row["rounds"])) for row in rows] == [("cpu", 13), ("gpu", 13)]


def test_an_expected_gpu_must_be_measured():
    assert cublas("--expect", "gpu").status == 0
    run = simulated("--expect", "gpu", "--backend", "openblas", "--size", 8, "--seconds", 0.02)
    assert (run.status, run.ids("error")) == (1, ["gpu-not-measured"])
    run = cublas("--expect", "gpu", gpus=0)
    assert (run.status, len(run.ids("error"))) == (1, 1)


def test_a_busy_cpu_is_no_baseline_and_keeps_a_sound_size():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    spinner = subprocess.Popen([sys.executable, "-c", "while True: pass"])
    try:
        run = gpuvet_json("bench", "--backend", "builtin", "--seconds", 0.5)
    finally:
        os.sched_setaffinity(0, cores)
        spinner.kill()
        spinner.wait()
    row = run.record["measurements"][0]
    assert run.status == 0 and "cpu-too-busy" in run.ids("note")
    assert "too busy" in run.record["verdict"]["summary"]
    assert row["shape"] in ("512x512x512", "1024x1024x1024")


@pytest.mark.parametrize("dtype", ["f32", "tf32", "f16", "bf16", "f64"])
@pytest.mark.parametrize("fault, ids", [("wrong-value", ["wrong-result"]), ("nan", ["nan-result"])])
def test_cublas_is_verified_in_each_type(dtype, fault, ids):
    run = cublas("--dtype", dtype, fault=fault, fault_in="cublas")
    (row,) = gpu_rows(run)
    assert (run.ids("error"), row["dtype"], row["rate"]) == (ids, dtype, None)


@pytest.mark.parametrize(
    "settings, lacking, reason",
    [
        ({}, [], ""),
        ({"sm": 75}, ["tf32", "bf16"], "needs a GPU of sm_80"),
        ({"cublas": 10}, ["tf32", "bf16"], "needs cuBLAS 11"),
        ({"sm": 35}, ["tf32", "f16", "bf16"], "needs a GPU of sm_"),
    ],
)
def test_a_type_that_is_lacking_is_skipped_with_the_reason(settings, lacking, reason):
    run = cublas("--dtype", "f32,tf32,f16,bf16,f64", **settings)
    skipped = [row for row in gpu_rows(run) if not row["verified"]]
    assert (run.status, len(gpu_rows(run))) == (0, 5)
    assert [row["dtype"] for row in skipped] == lacking
    assert all(row["outcome"] == "skipped" and reason in row["reason"] for row in skipped)


def test_tf32_is_measured_even_where_a_variable_forbids_it():
    env = {**sim.variables(), "NVIDIA_TF32_OVERRIDE": 0}
    options = ("--backend", "cublas", "--size", 32, "--dtype", "tf32", "--seconds", 0.02)
    assert gpu_rows(gpuvet_json("bench", *options, env=env))[0]["verified"]


def test_every_gpu_is_measured():
    run = cublas(gpus=3)
    assert [(row["device_index"], row["verified"]) for row in gpu_rows(run)] == [
        (index, True) for index in range(3)
    ]


@pytest.mark.parametrize(
    "settings, warnings",
    [
        ({}, []),
        ({"sensors": 0}, []),
        ({"pcie_generation": 1}, []),
        ({"throttle_reasons": 0x20, "celsius": 91}, ["gpu-too-hot"]),
        ({"throttle_reasons": 0x20, "celsius": 50}, []),
        ({"throttle_reasons": 0x20, "celsius": 50, "clock_now_mhz": 900}, ["gpu-too-hot"]),
        ({"throttle_reasons": 0x80, "clock_now_mhz": 900}, ["gpu-power-brake"]),
        ({"throttle_reasons": 0x8}, []),
        ({"throttle_reasons": 0x4}, []),
        ({"throttle_reasons": 0x4, "power_limit": 90}, ["gpu-power-limited"]),
        ({"others_percent": 80}, ["gpu-shared"]),
        ({"scrub_ms": 800}, []),
    ],
)
def test_the_sensors_explain_a_slow_gpu(settings, warnings):
    run = cublas(seconds=0.15, **settings)
    assert (run.status, run.ids("warning")) == (0, warnings)


def test_the_short_report_names_each_hot_gpu():
    env = sim.variables(gpus=2, throttle_reasons=0x20, celsius=92, clock_now_mhz=900)
    run = gpuvet("bench", "--backend", "cublas", "--size", 32, "--seconds", 0.4, env=env)
    for words in ("GPU 0 (Simulated GPU) lowered", "also on: GPU 1", "900 MHz"):
        assert words in " ".join(run.stdout.split())


def test_a_library_that_is_wrong_at_every_shape_is_still_named():
    env = sim.variables(fault="wrong-value", fault_in="cublas")
    run = gpuvet("bench", "gemm", "--backend", "cublas", env=env)
    assert "libcublas.so" in run.stdout
    assert run.stdout.count("GPU cuBLAS: ") == 3


@pytest.mark.parametrize(
    "fault, place, finding",
    [
        ("nan", "roof", "wrong-result"),
        ("wrong-value", "copy", "wrong-result"),
        ("abort", "roof", "benchmark-crash"),
        ("launch-failure", "roof", "gpu-backend-error"),
    ],
)
def test_a_fault_in_the_roofs_is_an_error(fault, place, finding):
    run = cublas(fault=fault, fault_in=place)
    assert (run.status, run.ids("error")) == (1, [finding])
    assert "roofs" in run.findings("error")[0]["summary"]


def test_a_memory_error_in_the_roofs_is_an_error():
    run = cublas(fault="launch-failure", fault_in="roof", launch_status=214)
    assert (run.status, run.ids("error")) == (1, ["gpu-backend-error"])


def test_the_link_is_judged_under_copies(default_run):
    assert simulated("bandwidth", pcie_lanes=2).ids("warning") == ["pcie-link-narrow"]
    assert "pcie-link-narrow" not in [one["id"] for one in default_run[1]["findings"]]


def test_a_burn_is_verified_all_along():
    (row,) = gpu_rows(cublas(seconds=1.2))
    assert len(row["burn"]) >= 2 and all(point["celsius"] == 60 for point in row["burn"])
    assert row["burn"][-1]["at"] >= 1.2


def test_old_kernels_are_named_with_the_measured_loss():
    """Prescott's kernels have a quarter of AVX2's width, and no FMA."""
    options = ("--backend", "openblas", "--size", 384, "--threads", 1, "--seconds", 0.25)
    run = gpuvet_json("bench", *options, env={"OPENBLAS_CORETYPE": "Prescott"})
    (row,), (warning,) = run.record["measurements"], run.findings("warning")
    (free,) = row["figures"]
    assert warning["id"] == "old-cpu-kernels"
    loss = f"{100 * (1 - row['rate'] / free['value']):.0f}% slower"
    assert "OPENBLAS_CORETYPE=Prescott" in warning["summary"] and loss in warning["summary"]

    healthy = gpuvet_json("bench", *options, env=NO_VARIABLE)
    own = healthy.record["measurements"][0]["implementation"].split("(")[1].rstrip(")")
    assert not healthy.ids("warning")
    assert not gpuvet_json("bench", *options, env={"OPENBLAS_CORETYPE": own}).ids("warning")


def test_kernels_of_another_cpu_crash_and_unsetting_their_variable_is_the_fix():
    """Bulldozer's kernels need FMA4, which no later CPU has."""
    options = ("--backend", "openblas", "--size", 384, "--threads", 1, "--seconds", 0.02)
    run = gpuvet_json("bench", *options, env={"OPENBLAS_CORETYPE": "Bulldozer"})
    (error,) = run.findings("error")
    assert error["id"] == "benchmark-crash"
    assert error["fix"].startswith("unset OPENBLAS_CORETYPE")
    assert not gpuvet_json("bench", *options, env=NO_VARIABLE).ids("error")


def test_ctrl_c_keeps_what_was_measured_and_progress_has_an_estimate(tmp_path):
    saved = tmp_path / "record.json"
    terminal, its_end = pty.openpty()
    process = subprocess.Popen(
        [GPUVET, "bench", "gemm", "--size", "64", "--seconds", "2", "-o", saved],
        env=variables({"TERM": "xterm", **NO_VARIABLE}),
        stdout=subprocess.DEVNULL,
        stderr=its_end,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(its_end)
    shown = b""
    while b"oneDNN" not in shown:
        shown += os.read(terminal, 4096)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0
    os.close(terminal)
    assert b"Round 1: gemm on the built-in CPU kernel, about " in shown
    record = json.loads(saved.read_text())
    rows = {row["backend"]: row for row in record["measurements"] if row["device"] == "cpu"}
    assert record["interrupted"] and rows["builtin"]["verified"]
    assert "Ctrl-C" in rows["openblas"]["reason"]
    assert [one["id"] for one in record["findings"] if one["severity"] == "error"] == []
    assert "benchmark-interrupted" in [one["id"] for one in record["findings"]]
