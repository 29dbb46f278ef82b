"""gpuvet as a user runs it, on the simulated stack and on NVIDIA's libraries with no device."""

import json
from pathlib import Path

import environments
import pytest
import sim
from product import ROOT, gpuvet, gpuvet_json, run
from stand_ins import only_error
from wine import exe_json

needs_no_gpu = pytest.mark.skipif(
    any(Path("/dev").glob("nvidia[0-9]*")), reason="this machine has a GPU"
)


def check(*arguments, env):
    # An empty environment keeps whatever framework this machine has away from the stand-ins.
    return gpuvet_json("check", "--python", environments.venv("empty"), *arguments, env=env)


def bench(*arguments, env):
    options = ["--backend", "builtin,cublas", "--size", "130x70x33", "--seconds", "0.05"]
    return gpuvet_json("bench", *options, *arguments, env=env)


def gpu_rows(done):
    return {row["backend"]: row for row in done.record["measurements"] if row["device"] == "gpu"}


def assert_gpu_works(done):
    assert (done.status, done.verdict, done.ids("error")) == (0, "gpu-works", [])
    assert done.record["simulated"]
    rows = gpu_rows(done)
    assert set(rows) == {"builtin", "cublas"}
    cpu = max(row["rate"] or 0 for row in done.record["measurements"] if row["device"] == "cpu")
    for row in rows.values():
        assert row["verified"] and row["simulated"]
        assert row["speedup"] == pytest.approx(row["rate"] / cpu)
    return rows


def test_the_gpu_works_with_both_rates_and_a_speed_up():
    env = sim.variables(name="Test <GPU>", memory_mib=4096, sm=120, driver="590.44.01", cuda=13010)
    done = check(env=env)
    rows = assert_gpu_works(done)
    assert Path(rows["cublas"]["library"]).parent == sim.LINUX
    lines = {line["name"]: line["detail"] for line in done.record["checks"]}
    assert lines["GPU"] == "Test <GPU>, 4 GiB, sm_120"
    assert lines["Driver"] == "590.44.01, runs CUDA up to 13.1, simulated"
    (gpu,) = done.record["machine"]["driver"]["cuda"]["answer"]["gpus"]
    assert (gpu["pci_address"], gpu["free_bytes"]) == ("0000:1a:00.0", 3840 << 20)


def test_the_gpu_works_on_windows_and_a_fault_there_is_an_error():
    assert_gpu_works(exe_json(env=sim.wine_variables()))
    faulty = exe_json(env=sim.wine_variables(fault="nan", fault_in="cublas"))
    assert only_error(faulty)["id"] == "nan-result"


def test_on_windows_a_share_of_the_memory_leaves_out_what_others_hold():
    env = sim.wine_variables(wddm=1, others_mib=6656)
    done = exe_json("bench", "alloc", "--backend", "builtin", "--seconds", "0.02", env=env)
    (row,) = [row for row in done.record["measurements"] if row["variant"] == "device"]
    (filled,) = [figure["value"] for figure in row["figures"] if figure["name"] == "filled"]
    assert 0 < filled <= 512


@pytest.mark.parametrize("others_mib", [7675, 8000])
def test_on_windows_a_size_that_a_full_card_cannot_hold_is_not_timed(others_mib):
    env = sim.wine_variables(wddm=1, others_mib=others_mib)
    done = exe_json("bench", "gemm", "--size", "1024", "--backend", "builtin", env=env)
    (row,) = [row for row in done.record["measurements"] if row["device"] == "gpu"]
    assert row["reason"].startswith("the matrices need 12 MiB")


def test_the_text_report_says_simulated():
    done = gpuvet("bench", "--backend", "cublas", "--size", "64", env=sim.variables(name="Card"))
    assert done.status == 0
    assert "simulated, not a performance figure" in done.stdout


@pytest.mark.parametrize("backend", ["builtin", "cublas"])
@pytest.mark.parametrize(
    "fault, finding, said",
    [
        ("wrong-value", "wrong-result", "C["),
        ("nan", "nan-result", "nan"),
        ("hang", "benchmark-hang", "no answer"),
        ("abort", "benchmark-crash", "SIGABRT"),
    ],
)
def test_each_fault_is_its_own_error(backend, fault, finding, said):
    timeout = ["--timeout", "3"] if fault == "hang" else []
    done = check(*timeout, env=sim.variables(fault=fault, fault_in=backend))
    assert (done.status, done.verdict, done.ids("error")) == (1, "broken", [finding])
    rows = gpu_rows(done)
    assert said.lower() in rows[backend]["reason"].lower()
    for name, row in rows.items():
        assert row["verified"] == (row["rate"] is not None) == (name != backend)


@pytest.mark.parametrize(
    "fault, backend, said",
    [
        ("out-of-memory", "builtin", "cuMemAlloc_v2 returned 2 (CUDA_ERROR_OUT_OF_MEMORY)"),
        ("out-of-memory", "cublas", "cublasCreate_v2 returned 3 (CUBLAS_STATUS_ALLOC_FAILED)"),
        ("bad-ptx", "builtin", "returned 218 (CUDA_ERROR_INVALID_PTX): simulated ptxas"),
        ("launch-failure", "cublas", "cuEventSynchronize returned 719"),
    ],
)
def test_a_failed_call_is_named_with_its_status(fault, backend, said):
    done = bench(env=sim.variables(fault=fault))
    assert done.status == 1
    assert said in gpu_rows(done)[backend]["reason"]


def test_tf32_is_switched_off_and_would_be_caught():
    assert gpu_rows(bench(env={**sim.variables(), "NVIDIA_TF32_OVERRIDE": 1}))["cublas"]["verified"]
    assert bench(env=sim.variables(fault="tf32")).ids("error") == ["wrong-result"]


def test_the_rate_comes_from_the_devices_clock():
    flops = 2 * 130 * 70 * 33
    for fault, rate in (("", 1e9), ("throttle", 0.25e9)):
        for row in gpu_rows(bench(env=sim.variables(gflops=1, fault=fault))).values():
            assert row["seconds"] == pytest.approx(2e-6 + flops / rate, rel=1e-4)


def test_the_kernel_loads_on_a_cuda_10_driver_and_on_a_second_gpu():
    row = gpu_rows(bench("--device", "1", env=sim.variables(cuda=10000, gpus=2)))["builtin"]
    assert row["verified"] and row["device_index"] == 1


def test_asking_the_driver_makes_no_context():
    done = gpuvet_json(
        "bench", "--backend", "openblas", "--size", "8", env=sim.variables(fault="no-context")
    )
    answer = done.record["machine"]["driver"]["cuda"]["answer"]
    assert answer["worker"]["outcome"] == "passed" and answer["gpus"]


@pytest.mark.parametrize(
    "settings, finding",
    [
        ({"init_status": 802}, "driver-system-not-ready"),
        ({"init_status": 803}, "driver-library-mismatch"),
        ({"init_status": 804}, "driver-compat-unsupported"),
        ({"init_status": 999}, "driver-unknown-error"),
        ({"init_status": 304}, "driver-failed"),
        ({"init_status": 803, "nvml_status": 18}, "driver-version-mismatch"),
        ({"fault": "abort", "fault_in": "init"}, "driver-crashed"),
        ({"fault": "hang", "fault_in": "init"}, "driver-hung"),
    ],
)
def test_a_driver_that_does_not_start_is_one_error(settings, finding):
    timeout = ["--timeout", "3"] if finding == "driver-hung" else []
    done = check("--expect", "gpu", *timeout, env=sim.variables(**settings))
    assert (done.status, done.ids("error")) == (1, [finding])
    # This was learnt before the failure.
    assert done.record["machine"]["driver"]["cuda"]["answer"]["cuda_version"] == "13.0"


def test_a_crash_in_nvml_does_not_stop_cuda():
    done = check(env=sim.variables(fault="abort", fault_in="nvml"))
    assert_gpu_works(done)
    assert done.ids("warning") == ["driver-nvml-fails"]


def test_a_hidden_gpu_is_an_error_unless_the_cpu_is_expected():
    env = {**sim.variables(), "CUDA_VISIBLE_DEVICES": "1"}
    assert check(env=env).ids("error") == ["gpu-hidden"]
    done = check("--expect", "cpu", env=env)
    assert done.status == 0 and "gpu-hidden" in done.ids("note")


@pytest.fixture
def stub_folder(tmp_path):
    (tmp_path / "libcuda.so.1").symlink_to(sim.toolkit_stub("libcuda.so"))
    return tmp_path


def driver_note(folder):
    done = check(env={"LD_LIBRARY_PATH": folder})
    assert (done.status, done.verdict, done.record["simulated"]) == (0, "cpu-only", False)
    (note,) = [note for note in done.findings("note") if note["id"].startswith("driver-")]
    return note["id"], note["evidence"][-1]


@needs_no_gpu
def test_the_real_driver_without_a_device_and_the_stub_are_told_apart(stub_folder):
    assert driver_note(sim.real_driver().parent) == (
        "driver-no-device",
        "cuInit returned 100 (CUDA_ERROR_NO_DEVICE)",
    )
    assert driver_note(stub_folder) == (
        "driver-stub",
        "cuInit returned 34 (CUDA_ERROR_STUB_LIBRARY)",
    )


@pytest.mark.parametrize("mode", [[], ["--static"]])
def test_the_stub_before_a_driver_is_an_error(stub_folder, mode):
    env = {"LD_LIBRARY_PATH": f"{stub_folder}:{sim.LINUX}"}
    (error,) = check("--expect", "gpu", *mode, env=env).findings("error")
    assert error["id"] == "driver-stub-shadows"
    assert error["fix"] == f"remove {stub_folder} from LD_LIBRARY_PATH"


def test_a_damaged_driver_library_is_one_error(tmp_path):
    (tmp_path / "libcuda.so.1").write_bytes((sim.LINUX / "libcuda.so.1").read_bytes()[:40])
    done = check(env={"LD_LIBRARY_PATH": f"{tmp_path}:{sim.LINUX}"})
    assert (done.status, done.ids("error")) == (1, ["driver-library-unloadable"])


def gpu_run(folder, *arguments, env):
    python = environments.venv("empty") / "bin/python"
    options = ("--python", python, "--progress", folder / "progress.json")
    return run(ROOT / "tests/gpu/run", *options, *arguments, env={**env, "OUT": folder})


def test_the_run_for_real_gpus_passes_and_saves_its_records(tmp_path):
    done = gpu_run(tmp_path, "--simulated", env=sim.variables(gpus=2))
    assert done.status == 0, done.stdout + done.stderr
    assert json.loads((tmp_path / "check.json").read_text())["verdict"]["status"] == "gpu-works"
    assert "SIMULATED" in (tmp_path / "summary.txt").read_text()
    assert {"bench.json", "burn.json", "preset.json"} <= {file.name for file in tmp_path.iterdir()}
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) < 4 << 20


@pytest.mark.parametrize(
    "arguments, settings, said",
    [
        (["--simulated"], {"gpus": 0}, "no usable GPU"),
        (["--simulated"], {"fault": "wrong-value", "fault_in": "builtin"}, "FAIL  wrong-result"),
        ([], {}, "the GPU is simulated"),
    ],
)
def test_the_run_for_real_gpus_fails_loudly(tmp_path, arguments, settings, said):
    done = gpu_run(tmp_path, *arguments, env=sim.variables(**settings))
    assert done.status == 1
    assert said in done.stdout
