"""A job that fails under `watch`."""

import json
import os
import pty
import subprocess
import sys

import pytest
from error_messages import OF_JOBS
from native import library
from native_packages import add_native, add_pure, after_pasting, elsewhere, modules_in, opening
from product import GPUVET, Run, gpuvet, variables
from stand_ins import Venv, only_error


@pytest.fixture
def venv(tmp_path):
    return Venv(tmp_path / "env")


def watched(tmp_path, *command, **options):
    """What passed through, and the saved record as the result of a run."""
    saved = tmp_path / "job.json"
    done = gpuvet("watch", "--no-redact", "-o", saved, "--", *command, **options)
    return done, Run(1, saved.read_text(), "")


def script(tmp_path, code):
    (tmp_path / "train.py").write_text(code)
    return tmp_path / "train.py"


def test_a_failed_import_gets_the_environment_and_the_cause(venv, tmp_path):
    add_native(add_pure(venv, "other"), "engine", needs=[elsewhere(tmp_path, "libhelper.so")])
    job = script(tmp_path, "import other\nprint('started')\nimport engine\n")

    done, result = watched(tmp_path, venv.python, job)

    assert (done.status, done.stdout) == (1, "started\n") and done.stderr.startswith("Traceback")
    error = only_error(result)
    assert error["id"] == "library-not-found"
    assert error["evidence"][-1].startswith("confirmed: ImportError: libhelper.so")
    assert result.record["watch"]["verdict"] == "failed"
    assert result.record["python"]["interpreter"] == str(venv.python)
    assert modules_in(result) == ["other", "engine"]


def test_the_python_behind_a_shell_script_is_found_by_the_traceback(venv, tmp_path):
    add_pure(add_pure(venv, "base"), "app", "import base.old\n")

    _, result = watched(tmp_path, "sh", "-c", f"{venv.python} -c 'import app'")

    assert only_error(result)["summary"] == "app 1.0 imports base.old, which base 1.0 does not have"


def test_an_abort_in_native_code_is_put_down_to_the_library_that_it_names(venv, tmp_path):
    for part in ("ops", "cnn"):
        library(venv.site / f"nvidia/cudnn/lib/libcudnn_{part}_infer.so.8")
    venv.register("nvidia-cudnn-cu11", "8.9.6.50", "nvidia")
    front = library(venv.site / "libcudnn-0a1b2c3d.so.8.9.6", opening("libcudnn_ops_infer.so.8"))
    add_native(venv, "engine", "void use(void);", needs=[front], runpath=venv.site)
    code = "import engine\nengine.use()\n"

    done, result = watched(tmp_path, venv.python, script(tmp_path, code))

    assert done.status == -6
    assert after_pasting(only_error(result), venv, code) == 0


def test_a_fault_of_the_program_blames_no_package(venv, tmp_path):
    add_pure(venv, "tools", "def fail(): raise KeyError('label')\n")

    _, result = watched(tmp_path, venv.python, script(tmp_path, "import tools\ntools.fail()\n"))

    error = only_error(result)
    assert (error["id"], error["summary"]) == ("job-failed", "python failed: KeyError: 'label'")


def test_a_fault_that_the_job_never_reached_is_not_its_cause(venv, tmp_path):
    job = script(tmp_path, "raise KeyError(7)\nimport absent\n")

    _, result = watched(tmp_path, "timeout", "100", venv.python, job)

    assert result.record["verdict"]["summary"] == "timeout failed: KeyError: 7"
    assert result.record["python"]["interpreter"] == str(venv.python)


def test_an_exception_that_the_job_lived_through_is_not_its_error(venv, tmp_path):
    code = (
        "import traceback\ntry: import absent\nexcept ImportError: traceback.print_exc()\nexit(3)"
    )

    _, result = watched(tmp_path, venv.python, script(tmp_path, code))

    assert result.record["verdict"]["summary"] == "python failed: exit status 3"


def test_a_job_that_saves_its_work_when_asked_to_stop_has_not_failed(tmp_path):
    job = "trap 'exit 1' TERM; kill -TERM $PPID; while :; do sleep 0.1; done"
    done, result = watched(tmp_path, "sh", "-c", job)
    assert done.status == 1 and result.verdict != "broken"


def test_a_module_that_is_not_installed_is_one_error(venv, tmp_path):
    _, result = watched(tmp_path, venv.python, script(tmp_path, "import absent\n"))
    assert only_error(result)["id"] == "package-not-installed"


@pytest.mark.parametrize("id", OF_JOBS)
def test_a_common_error_gets_its_own_finding(tmp_path, id):
    _, result = watched(tmp_path, "sh", "-c", 'echo "$0" >&2; echo bye >&2; exit 1', OF_JOBS[id])
    assert only_error(result)["id"] == id


@pytest.mark.parametrize("ending", ["exit 0", "kill -TERM $$", "exit 130"])
def test_a_job_that_ends_well_or_is_stopped_has_not_failed(tmp_path, ending):
    _, result = watched(tmp_path, "sh", "-c", f"echo 'KeyError: secret' >&2; {ending}")
    assert result.record["watch"]["error_output"] == "" and result.verdict != "broken"


FAILING = [sys.executable, "-S", "-c", "import os; print(os.isatty(2)); raise KeyError(7)"]


def test_on_a_terminal_the_job_keeps_it_and_its_own_start_up_and_the_error_is_read(venv, tmp_path):
    outer, inner = pty.openpty()
    (tmp_path / "scratch").mkdir()
    venv.write("../../../own/sitecustomize.py", "print('own hook')\n")
    code = "import os; print(os.ttyname(2), os.environ['PYTHONPATH']); raise KeyError(7)"
    command = [GPUVET, "watch", "-o", tmp_path / "a.json", "--", venv.python, "-c", code]
    env = variables({"PYTHONPATH": venv.folder / "own", "TMPDIR": tmp_path / "scratch"})

    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=inner, env=env, text=True)

    assert done.stdout == f"own hook\n{os.ttyname(inner)} {venv.folder}/own\n"
    assert b"KeyError: 7\r\n" in os.read(outer, 65536)
    assert "KeyError: 7" in json.loads((tmp_path / "a.json").read_text())["verdict"]["summary"]
    assert list((tmp_path / "scratch").iterdir()) == []


def test_the_error_is_read_back_from_a_file_without_what_was_there(tmp_path):
    (tmp_path / "log").write_text("ValueError: of yesterday\n")
    with open(tmp_path / "log", "a") as log:
        subprocess.run([GPUVET, "watch", "-o", tmp_path / "a.json", "--", *FAILING], stderr=log)

    output = json.loads((tmp_path / "a.json").read_text())["watch"]["error_output"]
    assert output.startswith("Traceback") and output.endswith("KeyError: 7\n")


def test_both_streams_in_one_pipe_keep_their_order_and_a_child_may_write_later():
    job = "for i in $(seq 300); do echo $i; echo $i >&2; done; (sleep 2; echo late >&2) &"
    command = [GPUVET, "watch", "--", "sh", "-c", job]

    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    lines = done.stdout.splitlines()
    assert lines[:600] == [str(i // 2 + 1) for i in range(600)] and "late" in lines
