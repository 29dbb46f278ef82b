"""Time and memory of `check --static` at the usual and at ten times the usual size."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any, Tuple

import native
from cost import cost
from product import GPUVET
from stand_ins import EXTENSION, Venv

library: Any = native.library  # The tests' helpers have no annotations.

PACKAGES = 300
LIBRARIES = 100
FILES_IN_A_PACKAGE = 100
ROUNDS = 5


def add_packages(venv: Any, count: int) -> None:
    """Each lists an extension module of one common name, and a library of its own."""
    for index in range(count):
        name = f"package{index}"
        libraries = [f"{name}/_core{EXTENSION}", f"{name}.libs/lib{name}.so"]
        for file in libraries:
            venv.write(file)
        files = [f"{name}/module{number}.py" for number in range(FILES_IN_A_PACKAGE)] + libraries
        venv.write(f"{name}-1.0.dist-info/RECORD", "".join(f"{file},,\n" for file in files))
        venv.write(f"{name}-1.0.dist-info/METADATA", f"Name: {name}\nVersion: 1.0\n")


def add_libraries(venv: Any, count: int) -> None:
    """PyTorch's module needs them all."""
    folder = venv.site / "torch/lib"
    model = library(folder / "libmodel.so", "void f(){}", soname=False)
    names = [f"libpart{index}.so" for index in range(count)]
    for name in names:
        shutil.copy(model, folder / name)
    flags = [f"-L{folder}", *(f"-l:{name}" for name in names)]
    library(venv.site / f"torch/_C{EXTENSION}", runpath="$ORIGIN/lib", flags=flags)
    venv.register("torch", "2.5.1+cpu", "torch")


def measure(folder: Path, packages: int, libraries: int) -> Tuple[float, float]:
    """The least CPU time in seconds, and the peak resident memory in MB."""
    venv = Venv(folder).add_torch(cuda=None)  # type: ignore[no-untyped-call]
    add_packages(venv, packages)
    add_libraries(venv, libraries)
    saved = folder / "record.json"
    check = (GPUVET, "--static", "--python", folder, "-o", saved, "-o", folder / "report.html")
    runs = [cost(*check) for _ in range(ROUNDS)]
    record = json.loads(saved.read_bytes())
    assert len(record["python"]["packages"]) > packages
    assert len(record["frameworks"][0]["on_import"]["libraries"]) > libraries
    return min(run.cpu_seconds for run in runs), runs[-1].megabytes


def main() -> None:
    print("packages  libraries  CPU time          memory")
    usual = None
    for more_packages, more_libraries in ((1, 1), (10, 1), (1, 10), (10, 10)):
        packages, libraries = PACKAGES * more_packages, LIBRARIES * more_libraries
        with tempfile.TemporaryDirectory() as folder:
            seconds, megabytes = measure(Path(folder) / "env", packages, libraries)
        usual = usual or (seconds, megabytes)
        print(
            f"{packages:8}  {libraries:9}  {seconds:6.3f} s {seconds / usual[0]:5.1f}x"
            f"  {megabytes:4.0f} MB {megabytes / usual[1]:4.1f}x"
        )
    print("target: at most about 10x")


if __name__ == "__main__":
    main()
