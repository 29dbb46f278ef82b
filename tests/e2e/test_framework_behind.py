"""A module or a file is no sounder than the framework that it stands on."""

import pytest
from product import gpuvet_json
from stand_ins import EXTENSION, Venv, on_gpu, only_error


def with_package(folder, source, **torch):
    venv = Venv(folder / "env").add_torch(**torch)
    venv.write("mine/__init__.py", "from . import model\n")
    venv.write("mine/model.py", source)
    return venv


@pytest.mark.parametrize("options", [[], ["--gpu", "sm_86"]])
def test_a_package_on_a_cpu_build_misses_the_gpu(tmp_path, options):
    venv = with_package(tmp_path, "import torch\n", cuda=None)
    assert only_error(venv.check("--import", "mine", *options, env=on_gpu()))["id"] == "cpu-build"


def test_a_package_on_a_cuda_build_works_through_it(tmp_path):
    run = with_package(tmp_path, "import torch\n").check("--import", "mine", env=on_gpu())
    assert run.verdict == "gpu-works"
    assert run.record["verdict"]["summary"].startswith("PyTorch works on the GPU")


def test_a_package_on_a_broken_framework_has_one_cause(tmp_path):
    venv = with_package(tmp_path, "import torch\n")
    (venv.site / "nvidia/cublas/lib/libcublasLt.so.12").unlink()
    error = only_error(venv.check("--import", "mine", env=on_gpu()))
    assert (error["id"], sorted(error["stops"])) == ("library-not-found", ["PyTorch", "mine"])


def test_a_package_that_imports_its_framework_late_is_not_vouched_for(tmp_path):
    venv = with_package(tmp_path, "def train():\n    import torch\n", cuda=None)
    run = venv.check("--import", "mine", env=on_gpu())
    assert (run.status, run.verdict) == (0, "unknown")
    assert "add their framework to --import" in run.record["verdict"]["summary"]
    venv.uninstall("torch", "torch")
    assert venv.check("--import", "mine", env=on_gpu()).verdict == "gpu-works"


def test_deps_keeps_what_the_frameworks_import_missed(tmp_path):
    venv = Venv(tmp_path / "env").add_torch()

    def deps(file):
        return gpuvet_json("deps", venv.site / "torch" / file, "--python", venv.folder)

    assert deps(f"_C{EXTENSION}").findings("error") == []
    (venv.site / "nvidia/cublas/lib/libcublasLt.so.12").unlink()
    run = deps(f"_C{EXTENSION}")
    assert "libcublasLt.so.12" in only_error(run)["summary"]
    assert [one["name"] for one in run.record["libraries"] if not one["path"]] == [
        "libcublasLt.so.12"
    ]
    assert deps("lib/libc10.so").findings("error") == []
