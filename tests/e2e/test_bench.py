"""`gpuvet bench` on the CPU, with the real oneDNN and OpenBLAS and with a faulty one."""

import statistics
import subprocess
from pathlib import Path

import cpu_libraries
import environments
import pytest
from product import ROOT, gpuvet_json, refusal

SMALL = ("--size", "67x129x250", "--seconds", "0.02")


def bench(backend, *arguments, **options):
    run = gpuvet_json("bench", "--backend", backend, *arguments, **options)
    (row,) = [row for row in run.record["measurements"] if row["device"] == "cpu"]
    return run, row


def assert_verified(row):
    assert (row["outcome"], row["verified"]) == ("passed", True), row["reason"]
    m, n, k = map(int, row["shape"].split("x"))
    assert row["seconds"] == pytest.approx(statistics.median(row["samples"]))
    assert row["rate"] == pytest.approx(2 * m * n * k / row["seconds"] / 1e9)


def test_every_cpu_backend_is_verified_at_a_size_of_its_own_choice():
    run = gpuvet_json("bench", "--seconds", "0.02", env={"CUDA_VISIBLE_DEVICES": ""})
    assert run.status == 0
    rows = {(row["backend"], row["device"]): row for row in run.record["measurements"]}
    for backend in ("builtin", "onednn", "openblas"):
        assert_verified(rows[backend, "cpu"])
    for backend in ("builtin", "cublas"):
        row = rows[backend, "gpu"]
        assert (row["outcome"], row["rate"]) == ("skipped", None)
        assert row["reason"] == "no CUDA GPU is usable"


@pytest.mark.parametrize("backend", ["builtin", "onednn", "openblas"])
@pytest.mark.parametrize("threads", [1, 2])
def test_the_thread_count_beats_the_environment(backend, threads):
    other = {name: 3 - threads for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")}
    _, row = bench(backend, *SMALL, "--threads", threads, env=other)
    assert_verified(row)
    assert (row["threads"], row["shape"]) == (threads, "67x129x250")


def test_f64_is_measured_where_a_backend_has_it():
    assert_verified(bench("openblas", *SMALL, "--dtype", "f64")[1])
    run, row = bench("builtin", *SMALL, "--dtype", "f64")
    assert (run.status, row["outcome"], row["reason"]) == (
        0,
        "skipped",
        "the built-in kernel has only f32",
    )


def test_a_kernel_can_be_forced():
    _, row = bench("builtin", *SMALL, "--kernel", "portable")
    assert_verified(row)
    assert row["implementation"] == "built-in portable"


@pytest.mark.parametrize("backend, title", [("onednn", "oneDNN 3."), ("openblas", "OpenBLAS 0.3.")])
def test_conda_forge_libraries(backend, title):
    folder = cpu_libraries.conda_folder()
    _, row = bench(backend, *SMALL, env={"LD_LIBRARY_PATH": folder})
    assert_verified(row)
    assert row["implementation"].startswith(title)
    assert Path(row["library"]).parent == folder


@pytest.mark.parametrize(
    "package, version, file",
    [
        ("numpy", "1.26.4", "libopenblas64_p"),
        ("numpy", "2.2.1", "libscipy_openblas64_"),
        ("scipy", "1.14.1", "libscipy_openblas-"),
    ],
)
def test_the_renamed_openblas_of_a_wheel(package, version, file):
    python = environments.venv(f"only-{package}-{version}", "--no-deps", f"{package}=={version}")
    _, row = bench("openblas", *SMALL, "--python", python)
    assert_verified(row)
    assert Path(row["library"]).name.startswith(file)
    assert_verified(bench("openblas", *SMALL, "--python", python, "--dtype", "f64")[1])


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faulty")
    source = Path(__file__).with_name("faulty_openblas.c")
    build = ["gcc", "-O2", "-shared", "-fPIC", source, "-o", folder / "libopenblas.so.0"]
    subprocess.run(build, check=True)
    return lambda fault: {"LD_LIBRARY_PATH": folder, "FAULT": fault}


@pytest.mark.parametrize(
    "fault, outcome, finding, evidence",
    [
        ("wrong", "failed", "wrong-result", "C[66][128]"),
        ("nan", "failed", "nan-result", "C[66][128] is NaN"),
        ("hang", "timed-out", "benchmark-hang", "no answer for 1 s"),
        ("abort", "crashed", "benchmark-crash", "out of luck"),
    ],
)
def test_each_fault_has_its_own_error_and_no_rate(faulty, fault, outcome, finding, evidence):
    run, row = bench("openblas", *SMALL, "--timeout", 1, env=faulty(fault))
    assert (run.status, run.ids("error")) == (1, [finding])
    assert (row["outcome"], row["verified"], row["rate"]) == (outcome, False, None)
    assert evidence in run.findings("error")[0]["evidence"][0]


def test_a_multiplication_may_take_longer_than_the_timeout(faulty):
    options = ("--size", 256, "--seconds", 0.02, "--timeout", 0.4)
    run, row = bench("openblas", *options, env=faulty("slow"))
    assert_verified(row)
    assert (run.status, row["implementation"]) == (0, "OpenBLAS 9.9.9 (Faulty)")


def test_a_librarys_openmp_threads_run_the_controls(faulty, tmp_path):
    log = tmp_path / "log"
    _, row = bench("openblas", *SMALL, env={**faulty("openmp"), "OPENMP_LOG": log})
    assert set(log.read_text().split()) == {"2"}
    assert row["rounds"][0]["control_seconds"] > 0


@pytest.mark.parametrize(
    "variable",
    ["OMP_WAIT_POLICY=active", "OMP_THREAD_LIMIT=1", "OMP_DYNAMIC=true", "OMP_MAX_ACTIVE_LEVELS=0"],
)
def test_onednn_is_right_and_has_every_control_whatever_openmp_is_told(variable):
    options = ("--size", 900, "--threads", 2, "--seconds", 0.02, "--rounds", 3)
    _, row = bench("onednn", *options, env=dict([variable.split("=")]))
    assert_verified(row)
    assert all(seconds > 0 for one in row["rounds"] for seconds in one.values())


def test_a_copy_that_dies_on_loading_gives_way_to_the_next(faulty):
    run, row = bench("openblas", *SMALL, env=faulty("abort-on-load"))
    assert_verified(row)
    assert run.status == 0
    assert row["implementation"].startswith("OpenBLAS 0.3.")


def test_the_variables_of_google_benchmark_have_no_effect(tmp_path):
    flags = {"OUT": tmp_path / "out", "FILTER": "none", "LIST_TESTS": 1, "FORMAT": "junk"}
    _, row = bench("builtin", *SMALL, env={f"BENCHMARK_{k}": v for k, v in flags.items()})
    assert_verified(row)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["--size", "1000000"], "does not fit in memory"),
        (["--size", "0"], "--size takes N or MxNxK"),
        (["--backend", "blis"], "builtin, onednn, openblas, mkl, cublas, cudnn"),
        (["--threads", "0", "--lang", "zh"], "--threads 必须在 1 到 1024 之间"),
        (["--device", "99"], "--device 99"),
    ],
)
def test_bad_usage_gets_one_message(arguments, message):
    assert message in refusal("bench", *arguments)


@pytest.mark.parametrize("kernel", ["avx2", "avx512"])
def test_vector_code_shares_no_function_with_the_rest_of_the_program(kernel):
    """Otherwise the linker may pick that copy for a CPU that cannot run it."""
    (compiled,) = (ROOT / "build/linux/kernels").rglob(f"{kernel}.cpp.o")
    symbols = subprocess.check_output(["nm", "-C", "--defined-only", "-g", compiled], text=True)
    assert [line.split()[-1] for line in symbols.splitlines()] == [f"gpuvet::{kernel}_kernel"]
