"""pip builds gpuvet from its last commit, with plain CMake and the system's libraries."""

import sys
from pathlib import Path

from product import ROOT, run, succeed
from stand_ins import Venv, on_gpu


def test_pip_installs_from_git(tmp_path):
    venv = Venv(tmp_path / "venv").add_torch()
    commit = run("git", "-C", ROOT, "rev-parse", "HEAD").stdout.strip()
    pip = [sys.executable, "-m", "pip", "--python", venv.python]

    succeed(*pip, "install", f"git+{ROOT.as_uri()}@{commit}", timeout=7200)

    checked = run(venv.python, "-m", "gpuvet", "--format", "json", env=on_gpu(), cwd=tmp_path)
    assert (checked.status, checked.verdict) == (0, "gpu-works")
    assert Path(checked.record["python"]["prefix"]).name == "venv"
    assert run(venv.folder / "bin/gpuvet", "--version").stdout.startswith("gpuvet ")
    for file in ("man/man1/gpuvet.1", "doc/gpuvet/third-party/fmt.txt"):
        assert (venv.folder / "share" / file).is_file()
