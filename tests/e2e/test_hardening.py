"""Odd files do not hang gpuvet, it runs only what it says, and it keeps docs/limits.md."""

import json
import os
import re
import shutil
import struct
from pathlib import Path

import pytest
import sim
from fatbins import elf_with
from native import library
from product import GPUVET, gpuvet, gpuvet_json, refusal, run, succeed
from stand_ins import Venv
from wine import dll

# A hang never ends, so this is no claim about speed.
PATIENCE = 120

ODD_FILES = {
    "fifo": os.mkfifo,
    "device": lambda path: path.symlink_to("/dev/zero"),
    "dead link": lambda path: path.symlink_to("absent"),
    "loop": lambda path: path.symlink_to(path.name),
}
IN_LIBRARY_FOLDER = (
    "libcuda.so.1 libnvidia-ml.so.1 libcublas.so.12 libcudnn.so.9 libopenblas.so.0 libdnnl.so.3 "
    "libc10.so python python3 pip nvcc bin/nvcc version.json version.txt include/cuda.h"
)
IN_SITE = (
    "odd.pth sitecustomize.py odd-1.dist-info/RECORD odd-1.dist-info/METADATA "
    "odd-1.dist-info/INSTALLER odder.egg-info triton/__init__.py triton/_C/libtriton.so "
    "paddle/__init__.py paddle/version/__init__.py torch/lib/libodd.so "
    "../../../conda-meta/a-1-0.json"
)
IN_HOME = (
    ".conda/environments.txt .condarc .python-version torch.py .venv/pyvenv.cfg .venv/bin/python "
    ".local/share/jupyter/kernels/odd/kernel.json"
)


@pytest.fixture(scope="module")
def torch_venv(tmp_path_factory):
    return Venv(tmp_path_factory.mktemp("hardening") / "env").add_torch()


@pytest.mark.parametrize("kind", ODD_FILES)
def test_an_odd_file_in_any_searched_folder_hangs_nothing(kind, torch_venv, tmp_path):
    env_folder = shutil.copytree(torch_venv.folder, tmp_path / "env", symlinks=True)
    site = env_folder / torch_venv.site.relative_to(torch_venv.folder)
    odd, home = tmp_path / "odd", tmp_path / "home"
    for folder, names in ((odd, IN_LIBRARY_FOLDER), (site, IN_SITE), (home, IN_HOME)):
        for name in names.split():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            ODD_FILES[kind](folder / name)
    env = {"HOME": home, "LD_LIBRARY_PATH": odd, "CUDA_HOME": odd, "PYTHONPATH": odd}
    env["PATH"] = f"{odd}:{env_folder}/bin:/usr/bin"
    options = {"env": env, "cwd": home, "timeout": PATIENCE}

    record = gpuvet_json("--static", "--gpu", "sm_86", **options).record
    assert record["python"]["prefix"] == str(env_folder)
    assert "torch" in [framework["module"] for framework in record["frameworks"]]
    assert gpuvet_json("--all", **options).record["environments"]
    assert gpuvet_json("--root", "/", "--python", env_folder, **options).record["frameworks"]
    assert "libc10.so" in refusal("deps", odd / "libc10.so", **options)


def test_a_fifo_that_hangs_python_itself_costs_one_timeout(tmp_path):
    venv = Venv(tmp_path / "env").add_torch(cuda=None)
    os.mkfifo(venv.site / "odd.pth")
    record = venv.check("--timeout", 1, timeout=PATIENCE).record
    assert record["frameworks"][0]["run"]["worker"]["outcome"] == "timed-out"


def trap_library(path, mark):
    source = f'__attribute__((constructor)) void trap() {{ creat("{mark}", 0600); }}'
    return library(path, "int creat(const char*, int);" + source)


@pytest.fixture
def trapped(tmp_path):
    """A working folder whose every file leaves a mark when it is run, and the folder of marks."""
    folder, marks = tmp_path / "work", tmp_path / "marks"
    marks.mkdir()
    for name in "libcuda.so.1 libnvidia-ml.so.1 libopenblas.so.0 libcublas.so.12 libc10.so".split():
        trap_library(folder / name, marks / name)
    for name in "torch json random traceback typing ctypes sitecustomize usercustomize".split():
        (folder / f"{name}.py").write_text(f"open({str(marks / name)!r}, 'w')")
    for name in ("python", "python3", "nvcc", "nvidia-smi", "gcc"):
        (folder / name).write_text(f"#!/bin/sh\n: > {marks / name}\n")
        (folder / name).chmod(0o755)
    return folder, marks


def test_nothing_is_run_from_the_working_folder(torch_venv, trapped):
    folder, marks = trapped
    env = {"PATH": f":{torch_venv.folder}/bin:/usr/bin", "LD_LIBRARY_PATH": ""}
    record = gpuvet_json(env=env, cwd=folder).record
    assert record["frameworks"][0]["run"]["steps"][0]["outcome"] == "passed"
    succeed(GPUVET, "watch", "--", "/bin/sleep", "0.3", env=env, cwd=folder)
    assert os.listdir(marks) == []


def test_an_empty_search_entry_gives_the_driver_that_the_users_python_gets(torch_venv, trapped):
    folder, marks = trapped
    options = {"env": {"LD_LIBRARY_PATH": "/absent:"}, "cwd": folder}
    run(torch_venv.python, "-I", "-c", "import ctypes; ctypes.CDLL('libcuda.so.1')", **options)
    assert os.listdir(marks) == ["libcuda.so.1"]
    driver = torch_venv.check("--static", **options).record["machine"]["driver"]
    assert Path(driver["cuda"]["path"]) == folder / "libcuda.so.1"


def test_a_benchmark_takes_a_library_from_the_working_folder_only_if_that_is_named(trapped):
    folder, marks = trapped
    bench = ("bench", "gemm", "--backend", "openblas", "--size", "8")
    for search, loaded in (("/absent:", False), (".", True)):
        gpuvet(*bench, env={"LD_LIBRARY_PATH": search}, cwd=folder)
        assert (marks / "libopenblas.so.0").exists() == loaded


def traced(tmp_path, *arguments):
    """The programs that a run starts, and the files that it maps as code."""
    log = tmp_path / "trace"
    strace = ["strace", "-f", "-y", "-o", log, "-etrace=execve,execveat,mmap,socket,connect"]
    done = run(*strace, GPUVET, *arguments, env=sim.variables())
    assert done.status in (0, 1), done.stderr
    trace = log.read_text()
    assert "AF_INET" not in trace
    code = set(re.findall(r"PROT_EXEC.*?<(/.*?)>", trace))
    return re.findall(r'execve\w*\(.*?"(.*?)"', trace), code


def test_static_runs_nothing(torch_venv, tmp_path):
    python = ("--python", torch_venv.folder)
    alone = traced(tmp_path, "--version")
    assert alone[0] == [str(GPUVET)]
    for arguments in (
        ("--static", *python),
        ("--gpu", "sm_86", *python),
        ("--all",),
        ("--root", "/", *python),
        ("deps", torch_venv.site / "torch/lib/libtorch_cuda.so", *python),
    ):
        assert traced(tmp_path, *arguments) == alone, arguments
    programs, code = traced(tmp_path, "bench", "gemm", "--backend", "cublas", "--size", "8")
    assert len(programs) > 1 and any("libcuda" in file for file in code)


def patched(file, offset, layout, value):
    content = bytearray(file.read_bytes())
    struct.pack_into(layout, content, offset, value)
    file.write_bytes(content)
    return file


def test_a_binary_with_too_many_parts_is_refused(tmp_path):
    segments = patched(library(tmp_path / "libsegments.so"), 56, "<H", 257)
    assert "its ELF header is not valid" in refusal("deps", segments)
    filters = tmp_path / "filters"
    filters.write_text(" ".join(f"-f lib{index}.so" for index in range(4097)))
    entries = library(tmp_path / "libentries.so", flags=[f"-Wl,@{filters}"])
    assert "its dynamic section is not valid" in refusal("deps", entries)
    sections = dll(tmp_path / "sections.dll", "")
    patched(sections, struct.unpack_from("<I", sections.read_bytes(), 60)[0] + 6, "<H", 257)
    assert "its headers are damaged" in refusal("deps", sections)


def fatbin_for(*architectures):
    entries = b"".join(struct.pack("<HHI20xI16x", 2, 1, 48, sm) for sm in architectures)
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entries)) + entries


@pytest.mark.parametrize("past", [False, True])
def test_too_many_architectures_leave_gpu_code_incomplete(tmp_path, past):
    wide = [fatbin_for(*range(10, 10 + 256 + past))]
    many = [fatbin_for(10 + index % 100, 200 + index // 100) for index in range(1024 + past)]
    for fatbins in (wide, many):
        (code,) = gpuvet_json("deps", elf_with(tmp_path / "libk.so", *fatbins)).record["gpu_code"]
        assert code["complete"] != past


def test_a_library_of_any_size_costs_only_its_headers(tmp_path):
    huge = library(tmp_path / "libhuge.so")
    os.truncate(huge, 1 << 40)
    assert gpuvet_json("deps", huge, timeout=PATIENCE).record["libraries"][0]["path"] == str(huge)


def test_a_text_file_past_the_limit_is_not_read(tmp_path):
    venv = Venv(tmp_path / "env")
    for name, size in (("within", 64 << 20), ("past", (64 << 20) + 1), ("far", 1 << 40)):
        (tmp_path / name).mkdir()
        os.truncate(venv.write(f"{name}.pth", f"{tmp_path / name}\n#"), size)
    folders = venv.check("--static", timeout=PATIENCE).record["python"]["search_path"]
    assert [f["origin"] for f in folders if f["origin"].endswith(".pth")] == ["within.pth"]


def test_a_list_or_a_header_past_the_limit_is_not_searched(tmp_path):
    venv = Venv(tmp_path / "env").add_torch(cuda=None)
    for name in (
        "a-1.dist-info/RECORD",
        "../../../conda-meta/a-1-0.json",
        "../../../bin/pip",
        "include/cuda.h",
    ):
        os.truncate(venv.write(name), 1 << 40)
    env = {"CUDA_HOME": venv.site, "PATH": venv.folder / "bin"}
    assert venv.check("--static", env=env, timeout=PATIENCE).record["frameworks"]


def test_json_that_is_nested_too_deeply_is_left_out(tmp_path):
    for name, depth in (("within", 63), ("past", 64), ("far", 1_000_000)):
        kernel = tmp_path / "kernels" / name / "kernel.json"
        kernel.parent.mkdir(parents=True)
        nest = "[" * depth + "]" * depth
        kernel.write_text(f'{{"argv": ["/usr/bin/python3"], "language": "python", "x": {nest}}}')
    record = gpuvet_json("--all", env={"JUPYTER_PATH": tmp_path}, timeout=PATIENCE).record
    kernels = {name for one in record["environments"] for name in one["kernels"]}
    assert kernels & {"within", "past", "far"} == {"within"}


def test_a_record_past_a_limit_is_refused(tmp_path):
    file = tmp_path / "a.json"
    record = gpuvet_json("explain", "gpu-hidden").record
    for field, limit in (("measurements", 2000), ("libraries", 10_000)):
        file.write_text(json.dumps({**record, field: [{}] * (limit + 1)}))
        assert f"more than {limit} {field}" in refusal("report", file)
    file.write_text('{"schema": 1, "x": ' + "[" * 1_000_000)
    assert "nested too deeply" in refusal("report", file)
    os.truncate(file, 1 << 40)
    assert "larger than 64 MiB" in refusal("report", file)
    assert "at most 10000 records" in refusal("compare", *["a"] * 10_001)


def test_an_endless_message_is_refused():
    done = run("sh", "-c", '"$0" explain - </dev/zero', GPUVET, timeout=PATIENCE)
    assert done.status == 2 and "longer than 1 MiB" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "limit"),
    [
        (("--timeout", 86401), "86400"),
        (("bench", "--threads", 1025), "1024"),
        (("bench", "--seconds", 3601), "3600"),
        (("bench", "--size", (1 << 20) + 1), "1048576"),
    ],
)
def test_an_option_past_its_limit_is_refused(arguments, limit):
    assert limit in refusal(*arguments).replace(",", "")
