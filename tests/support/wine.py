"""gpuvet.exe and a real Windows Python under Wine, and small real DLLs for them to load."""

import os
import shutil
import subprocess
from pathlib import Path

import environments
from product import GPUVET_EXE, WINE, run, succeed


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def exe(*arguments, **options):
    words = [windows_path(a) if isinstance(a, Path) else a for a in arguments]
    return run(WINE, GPUVET_EXE, *words, **options)


def exe_json(*arguments, **options):
    return exe(*arguments, "--format", "json", **options)


def link_tree(source, target, **options):
    """A copy that costs no space where both are on one disk. Replace its files; never edit them."""

    def link(old, new):
        try:
            os.link(old, new)
        except OSError:
            shutil.copy(old, new)

    shutil.copytree(source, target, copy_function=link, dirs_exist_ok=True, **options)


def dll(path, source, needs=()):
    """`needs` are paths of DLLs to link. There is no C runtime, so it imports nothing else."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    if "DllMain" not in source:
        source += "\nint DllMain(void* module, int reason, void* unused) { return 1; }"
    compiler = ["x86_64-w64-mingw32-gcc-posix", "-shared", "-nostdlib", "-w", "-Wl,-e,DllMain"]
    command = [*compiler, "-o", path, "-x", "c", "-", "-x", "none", *needs]
    subprocess.run(command, input=source, text=True, check=True)
    return path


# A PyModuleDef with a name and no methods, spelled out so that Python's headers are not needed.
_MODULE = """
void* PyModule_Create2(void*, int);
int %(call)s(void);
static struct { long long count; void* head[4]; const char* name; void* doc; long long size;
                void* rest[5]; } module = {1, {0}, "libtriton", 0, -1};
void* PyInit_libtriton(void) { %(call)s(); return PyModule_Create2(&module, 1013); }
"""


class WindowsPython:
    """conda-forge's Windows Python, in a folder of the test's own."""

    def __init__(self, folder, version="3.10"):
        source = environments.conda(
            f"win-python-{version}", "--platform", "win-64", f"python={version}"
        )
        # An installer on Linux also makes lib/ and bin/, and Wine would take lib/ for Lib/.
        unused = {source: ["lib", "bin", "Tools"], source / "Library": ["lib", "include"]}
        link_tree(source, folder, ignore=lambda parent, _: unused.get(Path(parent), []))
        self.folder = folder
        self.program = folder / "python.exe"
        self.library = folder / f"python{version.replace('.', '')}.dll"
        self.site = folder / "Lib/site-packages"

    def make_venv(self, folder):
        succeed(WINE, self.program, "-m", "venv", "--without-pip", windows_path(folder))
        self.folder = folder
        self.program = folder / "Scripts/python.exe"
        self.site = folder / "Lib/site-packages"

    def add_triton(self, needs, call):
        """A package whose libtriton.pyd calls the function `call` of the DLL `needs`."""
        package = self.site / "triton"
        module = dll(package / "_C/libtriton.pyd", _MODULE % {"call": call}, [needs, self.library])
        (package / "__init__.py").write_text("__version__ = '2.0.0'\nfrom ._C import libtriton\n")
        return module

    def run(self, code, **options):
        return run(WINE, self.program, "-B", "-c", code, **options)

    def check(self, *arguments, **options):
        return exe_json("--python", self.folder, *arguments, **options)
