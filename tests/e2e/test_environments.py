"""The environment that gpuvet reads from files, beside what the interpreter itself says."""

import json
import os
import subprocess
import sys

import environments
import pytest
from native import files_by_deps, files_by_ldd, native_libraries
from product import gpuvet_json, refusal, run

ASK = "import json, sys; print(json.dumps([sys.path[1:], sys.prefix, sys.version.split()[0]]))"


def small_conda():
    return environments.conda("conda-small", "python=3.12", "numpy", "uv")


def make_venv(base, folder, *options):
    subprocess.run([base, "-m", "venv", "--without-pip", *options, folder], check=True)
    return folder / "bin/python"


def make_uv(folder):
    uv = [small_conda() / "bin/uv", "venv", "-q", "--offline", "--no-cache"]
    subprocess.run([*uv, "--python", sys.executable, folder], check=True)
    return folder / "bin/python"


MAKERS = {
    "system": ("system", lambda _: "/usr/bin/python3"),
    "conda": ("conda", lambda _: small_conda() / "bin/python"),
    "venv": ("venv", lambda folder: make_venv(sys.executable, folder)),
    "venv of the system": ("venv", lambda folder: make_venv("/usr/bin/python3", folder)),
    "copied venv": ("venv", lambda folder: make_venv("/usr/bin/python3", folder, "--copies")),
    "sharing venv": (
        "venv",
        lambda folder: make_venv("/usr/bin/python3", folder, "--system-site-packages"),
    ),
    "venv of conda": ("venv", lambda folder: make_venv(small_conda() / "bin/python", folder)),
    "uv": ("uv", make_uv),
}


@pytest.mark.parametrize("name", MAKERS)
@pytest.mark.parametrize("no_user_site", [None, "1"])
def test_the_search_path_is_the_interpreters_own(tmp_path, name, no_user_site):
    kind, make = MAKERS[name]
    python = make(tmp_path / "深度 env")
    env = {
        "HOME": tmp_path,
        "PYTHONPATH": f"{tmp_path}/first:relative",
        "PYTHONNOUSERSITE": no_user_site,
    }
    minor = run(python, "-c", "import sys; print(sys.version_info[1])").stdout.strip()
    for site in (f".local/lib/python3.{minor}", f"深度 env/lib/python3.{minor}"):
        folder = tmp_path / site / "site-packages"
        (folder / "listed").mkdir(parents=True)
        (folder / "extra.pth").write_bytes(b"# note\r\nimport os\r\nlisted\r\nabsent\r\n")

    path, prefix, version = json.loads(run(python, "-c", ASK, env=env, cwd=tmp_path).stdout)
    read = gpuvet_json("--static", "--python", python, env=env, cwd=tmp_path).record["python"]

    assert [folder["path"] for folder in read["search_path"]] == path
    assert (read["prefix"], read["kind"]) == (prefix, kind)
    assert version.startswith(read["version"])


def test_the_active_environment_is_the_default_and_a_folder_names_one(tmp_path):
    python = make_venv(sys.executable, tmp_path / "env")
    later = make_venv(sys.executable, tmp_path / "later")
    for arguments, env in [
        ((), {"VIRTUAL_ENV": tmp_path / "env"}),
        ((), {"PATH": python.parent}),
        ((), {"VIRTUAL_ENV": later.parent.parent, "PATH": f"{python.parent}:{later.parent}"}),
        (("--python", f"{tmp_path}/env/"), {}),
        (("--python", python.parent), {}),
        (("--python", "python"), {"PATH": python.parent}),
    ]:
        read = gpuvet_json("--static", *arguments, env=env).record["python"]
        assert read["interpreter"] == str(python)


def test_a_real_conda_environment_has_owners_and_resolves_as_ldd_does():
    folder = small_conda()
    libraries = list(native_libraries(folder))
    assert len(libraries) > 50
    for path in libraries:
        assert files_by_deps(path) == files_by_ldd(path), path

    core = next(path for path in libraries if "_multiarray_umath" in path)
    record = gpuvet_json("deps", core, "--python", folder).record
    owners = {entry["name"]: entry["package"] for entry in record["libraries"]}
    assert record["findings"] == []
    assert (owners[os.path.basename(core)], owners["libc.so.6"]) == ("numpy", "")
    assert "libopenblas" in owners.values()


def test_a_wrapper_script_on_path_makes_the_verdict_unknown(tmp_path):
    (tmp_path / "python").write_text("#!/bin/sh\n")
    result = gpuvet_json("--static", "--expect", "cpu", env={"PATH": f"{tmp_path}:/usr/bin"})
    assert (result.status, result.verdict) == (0, "unknown")
    assert result.ids("warning") == ["python-not-read"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--python", "/no/such/python"], "/no/such/python does not exist"),
        (["--python", "/bin/ls"], "/bin/ls is not a Python interpreter"),
        (["--python", "/etc"], "a folder with no Python interpreter"),
        (["--python", "/dev/null"], "not a regular file"),
        (["--statik"], "does not take '--statik'"),
        (["chekc"], "'chekc' is no command"),
        (["--expect", "tpu"], "--expect"),
        (["--timeout", "0"], "--timeout must be above 0"),
        (["--python"], "--python"),
        (["deps"], "FILE"),
    ],
)
def test_bad_usage_gets_one_line_and_status_2(arguments, message):
    assert message in refusal(*arguments)
