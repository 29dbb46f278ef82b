"""Real frameworks and extensions, healthy and with a library removed."""

import os

import pytest
from native import files_by_deps, files_by_ldd, native_libraries
from product import gpuvet_json, run
from real_environments import HEALTHY, installed, linked_copy

NATIVE = {"torch": "libtorch_cuda.so", "paddle": "libpaddle.so", "triton": "libtriton.so"}
# Without a GPU these get no further than their import.
ONLY_IMPORTED = {"causal_conv1d", "mamba_ssm", "flash_attn", "xformers", "cupy", "vllm"}
ONLY_IMPORTED |= {"faster_whisper"}


@pytest.mark.parametrize("name", HEALTHY)
def test_a_healthy_environment_is_silent_and_loads_what_the_model_predicts(name):
    result = gpuvet_json("--python", installed(name))
    assert (result.status, result.ids("error"), result.ids("warning")) == (0, [], [])
    assert "prediction-overruled" not in result.ids("note")
    assert result.record["frameworks"]
    for framework in result.record["frameworks"]:
        steps = {step["name"]: step for step in framework["run"]["steps"]}
        module, last = framework["module"], framework["run"]["steps"][-1]
        print(name, module, framework["version"], framework["build"], last["detail"])
        # These have no operator to run, or lack what only one feature of another package needs.
        if framework["found_by_files"] or framework["dispensable"]:
            continue
        if module == "mamba_ssm" and "import-needs-gpu" in result.ids("note"):
            continue
        if module in NATIVE and framework["build"] == "cuda":
            assert steps["import"]["detail"] == f"loaded {NATIVE[module]}"
        assert steps["version"]["detail"].split("+")[0] == framework["version"].split("+")[0]
        # conda-forge's DeepSpeed 0.14 has no mode for a plain CPU.
        if module not in ONLY_IMPORTED and (name, module) != ("conda-deepspeed", "deepspeed"):
            assert last["outcome"] == "passed" and last["name"] != "version"
        libraries = framework["on_import"]["libraries"]
        # vLLM's operators link to the driver, so they load only where there is one.
        if module == "vllm" and [e["name"] for e in libraries if not e["path"]] == ["libcuda.so.1"]:
            continue
        predicted = {os.path.realpath(e["path"]) for e in libraries}
        assert predicted <= set(framework["run"]["loaded"])


@pytest.mark.parametrize("name", ["conda-torch-1.10", "conda-torch-2.5", "pip-torch", "pip-paddle"])
def test_every_native_library_resolves_as_ldd_does(name):
    libraries = list(native_libraries(installed(name)))
    assert len(libraries) > 20
    for path in libraries:
        assert files_by_deps(path) == files_by_ldd(path), path


@pytest.mark.parametrize(
    ("name", "module", "pattern", "package"),
    [
        ("conda-torch-1.10", "torch", "lib/libcudnn.so.7", "cudnn"),
        ("conda-torch-1.10", "torch", "lib/libcublasLt.so.10", "cudatoolkit"),
        ("conda-torch-2.5", "torch", "lib/libcublas.so.12", "libcublas"),
        ("conda-torch-2.5", "triton", "lib/libLLVM.so.19.1", "libllvm19"),
        ("pip-torch", "torch", "**/libcusparseLt.so.0", "nvidia-cusparselt-cu13"),
        ("pip-torch", "torch", "**/libcudnn.so.9", "nvidia-cudnn-cu13"),
        ("pip-torch", "torch", "**/libtorch_cuda.so", "torch"),
        ("pip-torch", "triton", "**/libtriton.so", "triton"),
        ("pip-paddle", "paddle", "**/libphi.so", "paddlepaddle-gpu"),
    ],
)
def test_a_removed_library_is_named_with_its_package(scratch, name, module, pattern, package):
    folder = linked_copy(name, scratch / name)
    library = next(folder.glob(pattern))
    library.resolve().unlink()

    result = gpuvet_json("--python", folder, "--import", module)

    (error,) = result.findings("error")
    assert result.status == 1
    assert f"{library.name} is missing from the package {package}" in error["summary"]
    assert f"{package}=" in error["fix"]
    if error["id"] == "library-not-found":
        assert run(folder / "bin/python", "-c", f"import {module}").status != 0
