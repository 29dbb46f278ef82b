"""What is made to be shared names nobody."""

import json
import socket
from types import SimpleNamespace

import pytest
from product import gpuvet, gpuvet_json, run
from stand_ins import Venv

UUID = "GPU-8932f937-d72c-4106-c12f-20bd9faed9f6"
PRIVATE = ("wilhelmina", "vol7", "8932f937", "hunter2", "rack9")
FAILING_TORCH = """
import os
raise ImportError(f"{os.environ['USER']}@rack9.example.org {os.path.realpath(__file__)!a} "
                  "https://bob:hunter2@pypi.example/simple")
"""


@pytest.fixture
def user(tmp_path):
    """Someone with a linked home, in which a PyTorch fails loudly."""
    real = tmp_path / "vol7/u42"
    real.mkdir(parents=True)
    home = tmp_path / "wilhelmina"
    home.symlink_to(real)
    venv = Venv(home / "my env").add_torch(cuda=None)
    venv.write("torch/__init__.py", FAILING_TORCH)
    env = {"HOME": home, "USER": "wilhelmina", "HOSTNAME": "rack9", "CUDA_VISIBLE_DEVICES": UUID}
    return SimpleNamespace(venv=venv.folder, env=env)


def leaks(text):
    return [word for word in PRIVATE if word in text]


def test_saved_json_and_html_are_redacted_and_stdout_is_not(tmp_path, user):
    files = ("-o", "a.json", "-o", "a.html")
    done = gpuvet_json("--python", user.venv, *files, env=user.env, cwd=tmp_path)
    assert leaks(done.stdout) == list(PRIVATE) and not done.record["redacted"]
    assert done.record["machine"]["host_name"] == socket.gethostname()
    saved = (tmp_path / "a.json").read_text()
    assert leaks(saved) == leaks((tmp_path / "a.html").read_text()) == []
    record = json.loads(saved)
    assert record["redacted"] and record["python"]["prefix"] == "~/my env"
    assert record["machine"]["host_name"] == ""
    assert record["machine"]["id"] == done.record["machine"]["id"] != ""
    assert [f["id"] for f in record["findings"]] == [f["id"] for f in done.record["findings"]]


def test_html_on_stdout_is_redacted_unless_that_is_declined(tmp_path, user):
    check = ("--static", "--python", user.venv, "--format", "html")
    assert leaks(gpuvet(*check, env=user.env).stdout) == []
    kept = gpuvet(*check, "--no-redact", "-o", tmp_path / "a.json", env=user.env)
    assert "wilhelmina" in kept.stdout and UUID in (tmp_path / "a.json").read_text()


def test_a_record_drawn_by_someone_else_is_redacted_once_and_for_all(tmp_path, user):
    plain = gpuvet_json("--python", user.venv, env=user.env).stdout
    # As if from another machine, whose homes lie in /home.
    record = json.loads(
        plain.replace(f"{tmp_path}/vol7/u42", str(user.env["HOME"])).replace(str(tmp_path), "/home")
    )
    record["machine"]["host_name"] = "rack9"
    (tmp_path / "plain.json").write_text(json.dumps(record))
    gpuvet("report", "plain.json", "-o", "once.json", cwd=tmp_path)
    gpuvet("report", "once.json", "-o", "twice.json", cwd=tmp_path)
    once = (tmp_path / "once.json").read_text()
    assert leaks(once) == [] and json.loads(once)["python"]["prefix"] == "~/my env"
    assert (tmp_path / "twice.json").read_text() == once


def test_a_redacted_fix_still_runs(tmp_path, user):
    gpuvet("--python", user.venv, "-o", "a.json", env=user.env, cwd=tmp_path)
    fix = json.loads((tmp_path / "a.json").read_text())["findings"][0]["fix"]
    command = fix.splitlines()[-1]
    assert "$HOME" in command
    assert "wilhelmina@rack9" in run("sh", "-c", command, env=user.env).stderr


def test_a_cut_in_an_error_leaves_no_half_of_a_password(tmp_path):
    venv = Venv(tmp_path / "env")
    login = " https://bob:hunter2hunter2@pypi.example/simple "
    # The step's detail is cut within the first, and the traceback within the second.
    message = "a" * 966 + login + "\n" + "b" * 4000 + login + "c" * 3966
    venv.write("loud.py", f"raise ImportError({message!r})\n")
    saved = venv.check("--import", "loud", "-o", tmp_path / "a.json")
    assert saved.verdict == "broken"
    assert leaks((tmp_path / "a.json").read_text()) == []
