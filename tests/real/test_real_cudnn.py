"""Real cuDNN of each major version, as far as it runs without a GPU."""

import environments
import pytest
import sim
from product import ROOT, gpuvet_json, succeed
from real_environments import cublas_11, installed


def folders_of(major):
    """The folders of that cuDNN and of the cuBLAS that it needs."""
    if major == 7:
        return [
            environments.conda(
                "cudnn-7-with-toolkit", "cudnn=7.6.5", "cudatoolkit=10.2", cuda="10.2"
            )
        ]
    if major == 8:
        return [
            environments.wheels("cudnn-8", "nvidia-cudnn-cu11==8.5.0.96") / "nvidia/cudnn",
            cublas_11(),
        ]
    return [installed("conda-torch-2.5")]


@pytest.fixture(params=[7, 8, 9])
def major(request):
    return request.param


def library(major):
    return folders_of(major)[0] / f"lib/libcudnn.so.{major}"


def search_path(major):
    """cuDNN 8 does not load without a driver's library."""
    folders = [sim.real_driver().parent, *(folder / "lib" for folder in folders_of(major))]
    return ":".join(map(str, folders))


def test_it_has_our_symbols(major):
    assert not sim.missing_symbols("cudnn", library(major))


def test_its_header_agrees_with_our_declarations(major, tmp_path):
    for header in (folders_of(major)[0] / "include").glob("cudnn*.h"):
        (tmp_path / header.name).symlink_to(header)
    source = tmp_path / "check.cpp"
    source.write_text(
        f'#include "tests/vendor/cudnn_declarations.cpp"\nstatic_assert(CUDNN_MAJOR == {major});\n'
    )
    includes = [f"-I{folder}" for folder in (ROOT, tmp_path, sim.CUDA_KIT / "include")]
    succeed("g++", "-std=c++20", "-fsyntax-only", *includes, source)


def test_it_takes_the_descriptors_of_every_task(major, tmp_path):
    report = tmp_path / "report.xml"
    succeed(
        ROOT / "build/linux/tests/kernels_tests",
        *("--gtest_filter=RealCudnn.*", f"--gtest_output=xml:{report}"),
        env={"GPUVET_TEST_CUDNN": library(major), "LD_LIBRARY_PATH": search_path(major)},
    )
    assert f'name="version" value="{major}.' in report.read_text()


def test_a_cudnn_that_cannot_load_its_parts_is_passed_over(tmp_path):
    """cuDNN 8 needs cuBLAS 11, and aborts without it."""
    lonely = library(8)
    env = sim.driver_alone(tmp_path, lonely.parent)
    options = ("--backend", "cudnn", "--seconds", 0.02, "--python", environments.venv("empty"))
    done = gpuvet_json("bench", *options, env=env)
    (row,) = done.record["measurements"]
    assert row["outcome"] != "crashed" and row["library"] != str(lonely)
