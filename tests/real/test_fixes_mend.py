"""Real wheels and conda packages are broken, and the suggested commands are run as printed."""

import subprocess
import sys

import pytest
from environments import micromamba, pip_install
from product import gpuvet_json, run, succeed, variables


@pytest.fixture
def venv(scratch):
    subprocess.run([sys.executable, "-m", "venv", scratch / "env"], check=True)
    return scratch / "env"


def python(folder, code):
    return run(folder / "bin/python", "-B", "-c", code)


def alarms(folder, module):
    result = gpuvet_json("--python", folder, "--import", module, "--expect", "cpu")
    return result.findings("error") + result.findings("warning")


def mend(folder, module, finding):
    """Runs the commands among the lines of the only finding's fix."""
    (found,) = alarms(folder, module)
    assert found["id"] == finding
    programs = (str(folder), "micromamba ")
    commands = [line for line in found["fix"].splitlines() if line.startswith(programs)]
    assert commands
    for command in commands:
        env = variables({"MAMBA_ALWAYS_YES": "true"})
        subprocess.run(command, shell=True, input="y\n", text=True, env=env, check=True)
    assert alarms(folder, module) == []


def test_a_deleted_library_of_a_wheel(venv):
    pip_install(venv, "pillow")
    next(venv.glob("lib/*/site-packages/pillow.libs/libtiff*")).unlink()
    assert "cannot open shared object file" in python(venv, "import PIL._imaging").stderr
    mend(venv, "PIL._imaging", "library-not-found")
    assert python(venv, "import PIL._imaging").status == 0


def test_a_module_for_numpy_1(venv):
    pip_install(venv, "bottleneck==1.3.7", "numpy>=2")
    assert "_ARRAY_API not found" in python(venv, "import bottleneck").stderr
    mend(venv, "bottleneck", "built-for-numpy-1")
    assert python(venv, "import bottleneck; print(bottleneck.nansum([1, 2]))").stdout == "3\n"


def test_twin_packages_before_and_after_one_is_removed(venv):
    providers = "import onnxruntime; print(onnxruntime.get_available_providers())"
    pip_install(venv, "--no-compile", "onnxruntime-gpu==1.19.2")
    pip_install(venv, "--no-compile", "onnxruntime==1.19.2")
    assert "CUDA" not in python(venv, providers).stdout
    mend(venv, "onnxruntime", "twin-packages")
    assert "CUDA" in python(venv, providers).stdout

    pip_install(venv, "--no-compile", "onnxruntime==1.19.2")
    succeed(venv / "bin/python", "-m", "pip", "uninstall", "-y", "onnxruntime")
    assert python(venv, providers).status == 1
    mend(venv, "onnxruntime", "package-files-missing")
    assert "CUDA" in python(venv, providers).stdout


def test_an_emptied_library_of_a_conda_package(scratch):
    folder = scratch / "conda"
    micromamba("create", folder, "python=3.11", "pyyaml")
    (folder / "lib/libyaml-0.so.2").unlink()
    (folder / "lib/libyaml-0.so.2").write_bytes(b"")
    assert "file too short" in python(folder, "import yaml._yaml").stderr
    mend(folder, "yaml._yaml", "library-damaged")
    assert python(folder, "import yaml._yaml").status == 0
