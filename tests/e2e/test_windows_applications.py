"""Portable applications, bundles and other Windows ways to have a Python, under Wine."""

import json
import shutil

import pytest
from native_packages import is_silent
from stand_ins import only_error
from wine import WindowsPython, dll, exe, exe_json, windows_path


@pytest.fixture
def python(tmp_path):
    return WindowsPython(tmp_path / "app/python_embeded")


def write(path, content=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    return path


def register(python, name, version, folder):
    files = [path.relative_to(python.site) for path in (python.site / folder).rglob("*.*")]
    record = "".join(f"{file},,\n" for file in files)
    write(python.site / f"{name}-{version}.dist-info/RECORD", record)
    write(python.site / f"{name}-{version}.dist-info/INSTALLER", "pip\n")


def test_a_portable_python_is_found_and_its_path_may_be_typed_in_any_way(python, tmp_path):
    python.add_triton(dll(tmp_path / "helper.dll", "int help(void) { return 0; }"), "help")
    wanted = windows_path(python.program)

    found = exe_json("--static", cwd=tmp_path / "app")
    typed = exe_json("--static", "--python", "\u202a" + wanted[: -len(".exe")])
    named = exe_json("deps", "libtriton.pyd", cwd=tmp_path / "app")

    assert [one.record["python"]["interpreter"] for one in (found, typed)] == [wanted] * 2
    assert "helper.dll" in only_error(named)["summary"]


def test_the_install_managers_alias_leads_to_its_target(python, tmp_path):
    alias = tmp_path / "Python/bin/python.exe"
    write(alias.with_name("python.exe.__target__"), windows_path(python.program))
    shutil.copy(python.program, alias)

    record = exe_json("--static", "--python", alias).record

    assert record["python"]["base_prefix"] == windows_path(python.folder)


def test_pywin32_finds_the_dlls_that_its_hook_adds(python):
    types = dll(python.site / "pywin32_system32/pywintypes310.dll", "int f(void) { return 0; }")
    dll(python.site / "win32/win32api.pyd", "int f(void); int g(void) { return f(); }", [types])
    hook = write(python.site / "pywin32.pth", "win32\nwin32\\lib\nimport pywin32_bootstrap\n")
    assert is_silent(python.check("--static", "--import", "win32api"))
    hook.rename(hook.with_name("other.pth"))
    assert python.check("--static", "--import", "win32api").status == 1


def test_a_folder_that_one_package_adds_carries_into_the_next(python):
    dll(python.site / "gui/Qt5/bin/shared.dll", "int old(void) { return 0; }")
    add = "os.add_dll_directory(os.path.join(os.path.dirname(__file__), 'Qt5', 'bin'))"
    write(python.site / "gui/__init__.py", f"import os\n{add}\n")
    python.add_triton(python.site / "gui/Qt5/bin/shared.dll", "old")

    def problems(order):
        frameworks = python.check("--static", "--import", order).record["frameworks"]
        return [
            problem["library"] for one in frameworks for problem in one["on_import"]["problems"]
        ]

    assert (problems("gui,triton"), problems("triton,gui")) == ([], ["shared.dll"])
    assert [python.run(f"import {order}").status for order in ("gui,triton", "triton")] == [0, 1]


def test_a_wheel_with_only_linux_libraries(python):
    source = "import ctypes\nctypes.CDLL(__path__[0] + '/a.{}')"
    write(python.site / "engine/__init__.py", source.format("so"))
    write(python.site / "engine/a.so", "\x7fELF")
    register(python, "engine", "0.42", "engine")

    assert only_error(python.check("--import", "engine"))["id"] == "package-for-other-system"

    write(python.site / "engine/__init__.py", source.format("dll"))
    dll(python.site / "engine/a.dll", "")
    register(python, "engine", "0.42", "engine")
    assert is_silent(python.check("--static", "--import", "engine"))


def test_a_cuda_path_that_is_gone_stops_llama_cpp(python, tmp_path):
    dll(python.site / "llama_cpp/lib/llama.dll", "")
    add = "os.add_dll_directory(os.path.join(os.environ['CUDA_PATH'], 'bin'))"
    write(python.site / "llama_cpp/__init__.py", f"import os\n{add}\n")
    env = {"CUDA_PATH": windows_path(tmp_path / "v11.2")}

    error = only_error(python.check("--expect", "cpu", env=env))

    assert error["id"] == "cuda-path-stale" and error["evidence"][-1].startswith("confirmed")
    for name in ("bin", "lib"):
        (tmp_path / "v11.2" / name).mkdir(parents=True)
    assert is_silent(python.check("--static", "--expect", "cpu", env=env))


def test_a_bundle_that_lacks_a_library_which_is_opened_by_name(python, tmp_path):
    bundle, inside = tmp_path / "dist/tool", tmp_path / "dist/tool/_internal"
    write(inside / "base_library.zip")
    shutil.copy(python.program, bundle / "tool.exe")
    shutil.copy(python.library, inside)
    linked = dll(inside / "paddle/libs/mkldnn.dll", "int f(void) { return 0; }")
    source = 'int f(void); const char* name(void) { f(); return "mklml.dll"; }'
    module = dll(inside / "paddle/base/libpaddle.pyd", source, [linked])

    error = only_error(exe_json("--python", bundle))

    assert "--collect-binaries paddle" in error["fix"]
    assert error["fix"].endswith(windows_path(inside / "paddle/libs/mklml.dll"))
    assert is_silent(exe_json("deps", module))
    dll(inside / "paddle/libs/mklml.dll", "")
    assert is_silent(exe_json("--python", bundle / "tool.exe"))


def test_a_failed_job_has_its_error_and_its_cause(python, tmp_path):
    python.add_triton(dll(tmp_path / "helper.dll", "int help(void) { return 0; }"), "help")
    job = write(tmp_path / "train.py", "import triton\n")

    done = exe("watch", "-o", tmp_path / "a.json", "--", python.program, job)

    assert done.status == 1 and "DLL load failed" in done.stderr
    record = json.loads((tmp_path / "a.json").read_text())
    assert "DLL load failed" in record["watch"]["error_output"]
    assert "helper.dll" in record["verdict"]["summary"]
