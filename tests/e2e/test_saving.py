"""-o leaves a whole file or the earlier one, whatever happens."""

import json
import resource
import signal
import subprocess

import pytest
from product import GPUVET, gpuvet, run, variables

SAVE = (GPUVET, "explain", "-o", "a.json")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.json").write_text("earlier")
    return tmp_path


def files(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def with_fault(fault, folder):
    """Runs SAVE while strace makes one system call fail, or kills gpuvet there."""
    calls = fault.split(":")[0]
    strace = ["strace", "-o", "/dev/null", f"-etrace={calls}", f"-einject={fault}"]
    return run(*strace, *SAVE, cwd=folder)


def test_a_limit_on_file_size_is_an_error_that_keeps_the_earlier_file(folder):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    done = subprocess.run(SAVE, cwd=folder, env=variables(), preexec_fn=limit, capture_output=True)
    assert done.returncode == 2 and b"cannot save 'a.json': File too large" in done.stderr
    assert b"gpu-hidden" in done.stdout and files(folder) == {"a.json": "earlier"}


@pytest.mark.parametrize("call", ["write", "fsync", "rename"])
def test_a_full_disk_keeps_the_earlier_file(folder, call):
    done = with_fault(f"{call}:error=ENOSPC:when=1", folder)
    assert done.status == 2 and "cannot save 'a.json': No space left" in done.stderr
    assert files(folder) == {"a.json": "earlier"}


@pytest.mark.parametrize("call", ["write", "fsync"])
def test_a_kill_keeps_the_earlier_file_and_leaves_no_draft(folder, call):
    assert with_fault(f"{call}:signal=KILL", folder).status == -signal.SIGKILL
    assert files(folder) == {"a.json": "earlier"}


def test_a_file_system_without_unnamed_files_is_saved_to(folder):
    assert with_fault("linkat:error=EPERM", folder).status == 0
    assert list(files(folder)) == ["a.json"] and json.loads(files(folder)["a.json"])["schema"] == 1


def test_links_and_permissions_stay(folder):
    (folder / "a.json").chmod(0o600)
    (folder / "old.json").symlink_to("a.json")
    (folder / "new.json").symlink_to("b.json")
    assert gpuvet("explain", "-o", "old.json", "-o", "new.json", cwd=folder).status == 0
    assert (folder / "old.json").is_symlink() and (folder / "new.json").is_symlink()
    assert files(folder)["a.json"] == files(folder)["b.json"] != "earlier"
    assert (folder / "a.json").stat().st_mode & 0o777 == 0o600


def test_a_loop_of_links_is_refused_and_stays(tmp_path):
    (tmp_path / "loop.json").symlink_to("loop.json")
    done = gpuvet("explain", "-o", "loop.json", cwd=tmp_path)
    assert done.status == 2 and "symbolic links" in done.stderr
    assert (tmp_path / "loop.json").is_symlink()


def test_a_log_behind_dev_stderr_is_added_to(folder):
    with (folder / "a.json").open("a") as log:
        command = [GPUVET, "explain", "gpu-hidden", "--format", "text", "-o", "/dev/stderr"]
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=log, check=True)
    assert files(folder)["a.json"].startswith("earlier") and "gpu-hidden" in files(folder)["a.json"]
