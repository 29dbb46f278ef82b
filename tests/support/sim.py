"""The simulated NVIDIA stack, and NVIDIA's real libraries that run without a GPU."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import environments
from product import CACHE, ROOT

LINUX = ROOT / "build/linux/sim"
WINDOWS = ROOT / "build/windows/sim"
CUDA_KIT = Path(os.environ.get("GPUVET_CUDA_KIT", CACHE / "cuda-kit"))


def _built(file):
    assert file.exists(), f"{file} is missing: ./dev build {file.parts[-3]} simulated_stack"
    return file.parent


def _settings(settings):
    return {f"GPUVET_SIM_{name.upper()}": value for name, value in settings.items()}


def variables(**settings):
    """Puts the stand-ins first in the library search. fault="nan" sets GPUVET_SIM_FAULT."""
    return {"LD_LIBRARY_PATH": _built(LINUX / "libcuda.so.1"), **_settings(settings)}


def driver_alone(folder, *later):
    """Copies the driver into `folder` without cuBLAS and cuDNN. The `later` folders follow it."""
    folder.mkdir(exist_ok=True)
    for name in ("libcuda.so.1", "libnvidia-ml.so.1"):
        shutil.copy(_built(LINUX / name) / name, folder)
    return {"LD_LIBRARY_PATH": ":".join(map(str, (folder, *later)))}


def wine_variables(**settings):
    return {"WINEPATH": f"Z:{_built(WINDOWS / 'nvcuda.dll')}", **_settings(settings)}


def real_driver():
    """NVIDIA's forward-compatibility libcuda, which starts and then finds no device."""
    folder = environments.conda("cuda-compat", "--no-deps", "cuda-compat-impl")
    return folder / "cuda-compat/libcuda.so.1"


def toolkit_stub(name):
    """libcuda.so or libnvidia-ml.so of the CUDA 12.1 toolkit. They list a driver's symbols."""
    packages = ["cuda-driver-dev_linux-64=12.1", "cuda-nvml-dev=12.1"]
    folder = environments.conda("cuda-stubs", "--no-deps", *packages)
    return folder / "targets/x86_64-linux/lib/stubs" / name


def missing_symbols(table, library):
    """Those of platform/vendor/<table>.h that `library` does not export."""
    header = (ROOT / f"platform/vendor/{table}.h").read_text()
    declared = set(re.findall(r"^\s+X\(\w+, (\w+),", header, re.MULTILINE))
    assert len(declared) == header.count("  X(") > 0
    listing = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    return declared - {line.split()[-1].split("@")[0] for line in listing.splitlines()}
