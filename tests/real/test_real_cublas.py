"""Real cuBLAS of each major version, as far as it runs without a GPU."""

import environments
import pytest
import sim
from product import ROOT, gpuvet_json, succeed
from real_environments import cublas_11, installed

ENVIRONMENTS = {10: "conda-torch-1.10", 12: "conda-torch-2.5", 13: "pip-torch"}


@pytest.fixture(params=[10, 11, 12, 13])
def cublas(request):
    major = request.param
    folder = cublas_11() if major == 11 else installed(ENVIRONMENTS[major])
    return major, next(folder.rglob(f"libcublas.so.{major}"))


def test_it_has_our_symbols(cublas):
    assert not sim.missing_symbols("cublas", cublas[1])


def test_it_loads_tells_its_version_and_refuses_a_simulated_gpu(cublas, tmp_path):
    major, library = cublas
    env = sim.driver_alone(tmp_path, library.parent)
    python = environments.venv("empty")
    done = gpuvet_json("bench", "--backend", "cublas", "--size", "64", "--python", python, env=env)
    (row,) = done.record["measurements"]
    assert (done.status, row["verified"]) == (1, False)
    assert row["reason"].startswith(f"cuBLAS {major}.")
    assert "cublasCreate_v2 returned 1 (CUBLAS_STATUS_NOT_INITIALIZED)" in row["reason"]


# The build does this for cuBLAS 13. No registry has the headers of cuBLAS 10.
@pytest.mark.parametrize("major", [11, 12])
def test_our_declarations_are_those_of_its_header(major):
    if major == 11:
        folder = cublas_11()
    else:
        folder = environments.conda("cublas-12-headers", "--no-deps", "libcublas-dev=12")
    header = next(folder.rglob("cublas_api.h"))
    assert f"#define CUBLAS_VER_MAJOR {major}" in header.read_text()
    folders = ["-I", ROOT, "-isystem", header.parent, "-isystem", sim.CUDA_KIT / "include"]
    source = ROOT / "tests/vendor/cublas_declarations.cpp"
    succeed("g++", "-std=c++20", "-fsyntax-only", *folders, source)
