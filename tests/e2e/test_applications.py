"""An application's own Python, an inactive conda environment, and the user's script."""

import json
import shutil
import sys

import pytest
from native import library
from native_packages import AS_IF_ON_A_GPU, add_native, add_pure, is_silent, modules_in
from product import GPUVET, gpuvet_json, refusal, run
from stand_ins import Venv, only_error


def conda_like(folder, library_name=None):
    """A real interpreter in the layout of a conda environment."""
    name = f"python{sys.version_info[0]}.{sys.version_info[1]}"
    venv = Venv(folder)
    (folder / "pyvenv.cfg").unlink()
    for program in (folder / "bin").glob("python*"):
        program.unlink()
    shutil.copy(sys.executable, folder / "bin" / name)
    venv.python.symlink_to(name)
    (folder / "conda-meta").mkdir()
    (venv.site.parent / "os.py").touch()
    if library_name:
        venv.site = venv.site.parent.rename(folder / "lib" / library_name) / "site-packages"
    return venv


@pytest.mark.parametrize("place", ["venv", ".venv", "my-env", ".pixi/envs/default"])
def test_the_python_below_the_working_folder_is_checked(tmp_path, place):
    make = conda_like if "pixi" in place else Venv
    venv = make(tmp_path / place).add_torch(cuda=None)
    env = {"PATH": Venv(tmp_path.parent / f"{tmp_path.name}-bare").python.parent}

    result = gpuvet_json(*AS_IF_ON_A_GPU, cwd=tmp_path, env=env)

    assert result.record["python"]["interpreter"] == str(venv.python)
    assert only_error(result)["id"] == "cpu-build"


def test_a_python_further_down_is_named_and_never_run(tmp_path):
    venv = Venv(tmp_path / "downloads/archive/venv").add_torch()
    venv.write("a.pth", f"import os; os.mkdir({str(tmp_path / 'ran')!r})\n")
    env = {"PATH": Venv(tmp_path / "bare").python.parent}

    result = gpuvet_json(cwd=tmp_path / "downloads", env=env)

    assert str(venv.python) in str(result.findings("note")) and not (tmp_path / "ran").exists()


def test_the_python_beside_gpuvet_is_checked(tmp_path):
    venv = Venv(tmp_path / "app/venv").add_torch()
    (tmp_path / "away").mkdir()
    program = shutil.copy(GPUVET, tmp_path / "app")

    result = run(program, "--static", "--format", "json", cwd=tmp_path / "away", env={"PATH": ""})

    assert result.record["python"]["interpreter"] == str(venv.python)


def test_a_python_on_path_that_has_a_framework_stays_and_the_other_is_named(tmp_path):
    active = Venv(tmp_path / "active").add_torch(cuda=None)
    own = Venv(tmp_path / "app/venv").add_torch(cuda=None)

    result = gpuvet_json("--static", cwd=tmp_path / "app", env={"PATH": active.python.parent})

    assert result.record["python"]["interpreter"] == str(active.python)
    (note,) = result.findings("note")
    assert note["id"] == "application-has-own-python" and str(own.python) in note["fix"]


def test_the_headline_starts_with_what_was_not_checked(tmp_path):
    (tmp_path / "away").mkdir()
    nothing = gpuvet_json("--static", cwd=tmp_path / "away", env={"PATH": ""})
    empty = Venv(tmp_path / "env").check("--static")

    assert nothing.record["verdict"]["summary"].startswith("No Python was found")
    assert empty.record["verdict"]["summary"].startswith("No GPU framework was checked")


def test_an_inactive_conda_environment_is_judged_as_if_it_were_active(tmp_path):
    venv = conda_like(tmp_path / "env")
    add_native(venv, "engine", needs=[library(venv.folder / "extra/libhelper.so")])
    arguments = ("--static", "--import", "engine")
    assert only_error(venv.check(*arguments))["id"] == "library-not-found"
    script = venv.folder / "etc/conda/activate.d/env_vars.sh"
    script.parent.mkdir(parents=True)
    script.write_text("export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$CONDA_PREFIX/extra\n")

    result = venv.check(*arguments)

    (line,) = (check for check in result.record["checks"] if check["name"] == "Python")
    assert is_silent(result) and "not active, judged as if it were" in line["detail"]
    # A terminal that has activated it, and lacks the variable, is judged as it is.
    assert venv.check(*arguments, env={"CONDA_PREFIX": venv.folder}).status == 1


def test_a_free_threaded_build_under_the_usual_name(tmp_path):
    major, minor = sys.version_info[:2]
    venv = conda_like(tmp_path / "env", f"python{major}.{minor}t")
    library(venv.site / f"fast.cpython-{major}{minor}t-x86_64-linux-gnu.so")

    result = venv.check("--static", "--import", "fast")

    assert is_silent(result) and result.record["python"]["free_threaded"]


SCRIPT = '''"""训练脚本
import in_a_string
"""
import os, second  # import in_a_comment
from helpers import load
from first import (
    part,
)
try:
    import optional_and_absent
except ImportError:
    pass
def later():
    import lazy
if __name__ == "__main__":
    import in_main
'''


@pytest.fixture
def project(tmp_path):
    venv = Venv(tmp_path / "env")
    for name in ("first", "second", "third", "lazy", "in_main"):
        add_pure(venv, name)
    venv.write("first/part.py")
    (tmp_path / "helpers.py").write_text("import third\nraise SystemExit('this was run')\n")
    return venv


IN_ORDER = ["second", "third", "first", "first.part", "in_main", "lazy"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_script_is_checked_in_its_order_and_never_run(project, tmp_path, encoding):
    (tmp_path / "train.py").write_bytes(SCRIPT.replace("\n", "\r\n").encode(encoding))

    result = project.check("--script", tmp_path / "train.py")

    assert modules_in(result) == IN_ORDER and is_silent(result)


def test_a_notebook_is_read_by_its_code_cells(project, tmp_path):
    cells = [("markdown", "import prose"), ("code", "%%bash\nimport shell"), ("code", "!ls (\n")]
    cells += [("code", SCRIPT), ("code", "%%time\nimport absent")]
    notebook = [{"cell_type": kind, "source": code.splitlines(True)} for kind, code in cells]
    (tmp_path / "a.ipynb").write_text(json.dumps({"cells": notebook}))

    result = project.check("--static", "--script", tmp_path / "a.ipynb")

    assert modules_in(result) == [*IN_ORDER[:-1], "absent", "lazy"]
    assert only_error(result)["id"] == "package-not-installed"


@pytest.mark.parametrize("mode", [(), ("--static",)])
def test_a_part_that_an_installed_package_lacks(project, tmp_path, mode):
    add_pure(project, "virtual", "import sys\nsys.modules['virtual.moves'] = sys\n")
    (tmp_path / "a.py").write_text("import virtual.moves\nfrom first.gone import x  # sys.path\n")

    error = only_error(project.check("--script", tmp_path / "a.py", *mode))

    assert error["summary"] == "the script imports first.gone, which first 1.0 does not have"


@pytest.mark.parametrize(
    "code",
    [
        "try:\n    import broken\nexcept ImportError:\n    pass\n",
        "import _io, _signal\n",
        "import site\nsite.addsitedir('x')\nimport absent\n",
        "if __name__ != '__main__':\n    import absent\n",
    ],
)
def test_a_script_that_works_is_not_called_broken(project, tmp_path, code):
    add_pure(project, "broken", "import absent\n")
    (tmp_path / "a.py").write_text(code)
    for mode in ((), ("--static",)):
        assert is_silent(project.check("--script", tmp_path / "a.py", *mode))


def test_a_missing_module_gets_the_name_of_its_package(project, tmp_path):
    (tmp_path / "a.py").write_text("import sklearn\n")
    error = only_error(project.check("--static", "--script", tmp_path / "a.py"))
    assert error["fix"].endswith("pip install scikit-learn")


def test_a_file_beside_the_script_that_hides_a_framework(project, tmp_path):
    project.add_torch(cuda=None)
    (tmp_path / "work").mkdir()
    (tmp_path / "work/torch.py").write_text("import torch\n")

    result = project.check("--static", "--script", tmp_path / "work/torch.py")

    assert only_error(result)["id"] == "shadowed-by-working-folder"


@pytest.mark.parametrize(
    "content, reason",
    [(None, "No such file"), (b"\x7fELF\0\0\0", "not text"), (b'{"cells": [', "notebook")],
)
def test_what_is_no_script_is_refused(project, tmp_path, content, reason):
    if content:
        (tmp_path / "a.py").write_bytes(content)
    assert reason in refusal("--python", project.folder, "--script", tmp_path / "a.py")
