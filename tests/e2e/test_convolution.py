"""`gpuvet bench conv` on the CPU's real libraries and on the simulated cuDNN."""

import re

import cpu_libraries
import environments
import pytest
import sim
from product import ROOT, gpuvet_json, run, succeed

QUICK = ("--seconds", "0.02")


@pytest.fixture(params=["2.3", "3."])
def other_onednn(request):
    """The oldest and the newest of conda-forge. Debian's 2.6 is the one in kernels_tests."""
    if request.param == "3.":
        return request.param, cpu_libraries.conda_folder()
    return request.param, environments.conda("onednn-2", "onednn=2.3") / "lib"


def test_our_declarations_agree_with_other_releases_of_onednn(other_onednn):
    source = ROOT / "tests/kernels/linux/onednn_declarations.cpp"
    includes = [f"-I{folder}" for folder in (ROOT, other_onednn[1].parent / "include")]
    succeed("g++", "-std=c++20", "-fsyntax-only", *includes, source)


def test_other_releases_of_onednn_are_right_and_are_checked(other_onednn):
    version, folder = other_onednn
    env = {"GPUVET_TEST_ONEDNN": folder / "libdnnl.so", "OMP_NUM_THREADS": 2, "DNNL_VERBOSE": 1}
    tests = ROOT / "build/linux/tests/kernels_tests"
    done = run(tests, "--gtest_filter=CpuLibraries.Onednn*", env=env)
    report = "\n".join(line for line in done.stdout.splitlines() if "_verbose," not in line)
    assert done.status == 0 and "[  PASSED  ] 4 tests" in report, report
    assert f"oneDNN v{version}" in done.stdout


def conv_rows(*arguments, **options):
    done = gpuvet_json("bench", "conv", *QUICK, *arguments, **options)
    return done, done.record["measurements"]


def flops(shape):
    pattern = r"(\d+)x(\d+)x(\d+)x\d+ to (\d+), (\d+)x\d+(?:/(\d+))?( depthwise)?"
    *sizes, stride, depthwise = re.fullmatch(pattern, shape).groups()
    batch, channels, side, filters, window = map(int, sizes)
    out = (side - 1) // int(stride or 1) + 1
    return 2 * batch * filters * out**2 * window**2 * (1 if depthwise else channels)


def assert_verified(rows):
    for row in rows:
        assert (row["outcome"], row["verified"]) == ("passed", True), row
        assert row["rate"] == pytest.approx(flops(row["shape"]) / row["seconds"] / 1e9, rel=1e-4)


@pytest.mark.parametrize("backend", ["builtin", "onednn", "openblas"])
def test_each_cpu_backend_has_a_verified_rate(backend):
    done, (row,) = conv_rows("--backend", backend)
    assert done.status == 0
    assert_verified([row])
    assert (row["label"], row["variant"]) == ("ResNet-50 conv3 3x3", "forward NCHW")


@pytest.mark.parametrize(
    "release, types", [(7, ["f32", "f16"]), (9, ["f32", "tf32", "f16", "bf16"])]
)
def test_cudnn_verifies_the_types_that_it_has_and_skips_the_others(release, types):
    env = sim.variables(cudnn=release)
    done, rows = conv_rows("--backend", "cudnn", "--dtype", "f32,tf32,f16,bf16", env=env)
    assert (done.status, len(rows)) == (0, 4)
    assert_verified(row for row in rows if row["dtype"] in types)
    assert all("needs cuDNN 8" in row["reason"] for row in rows if row["dtype"] not in types)


@pytest.mark.parametrize("fault, kind", [("tf32", "wrong-value"), ("nan", "not-finite")])
def test_a_faulty_cudnn_gets_no_rate(fault, kind):
    env = sim.variables(fault=fault, fault_in="cudnn")
    done, rows = conv_rows("--backend", "cudnn", "--dtype", "f32", env=env)
    assert done.status == 1
    assert {(row["fault"], row["rate"]) for row in rows} == {(kind, None)}
