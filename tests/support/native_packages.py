"""Small packages with real extension modules, in a real venv."""

import subprocess
import sysconfig

from native import library
from product import variables
from stand_ins import EXTENSION

AS_IF_ON_A_GPU = ("--gpu", "RTX 4090", "--driver", "570")

_MODULE = """
#include <Python.h>
#include <dlfcn.h>
%(source)s
static PyObject* call(PyObject* self, PyObject* none) { use(); Py_RETURN_NONE; }
static PyMethodDef methods[] = {{"use", call, METH_NOARGS}, {0}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "%(name)s", 0, -1, methods};
PyMODINIT_FUNC PyInit_%(name)s(void) { return PyModule_Create(&module); }
"""


def extension(path, source="void use(void) {}", **options):
    """`path` has no suffix. The module's `use` calls the C function of that name."""
    flags = ["-I", sysconfig.get_paths()["include"]]
    source = _MODULE % {"source": source, "name": path.name}
    return library(path.with_name(path.name + EXTENSION), source, flags=flags, **options)


def opening(name):
    """C source that opens a library by name, and aborts as cuDNN does where that fails."""
    return (
        "#include <dlfcn.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
        f'void use(void) {{ if (!dlopen("{name}", RTLD_NOW))'
        ' { fprintf(stderr, "%s\\n", dlerror()); abort(); } }'
    )


def add_native(venv, name, source="void use(void) {}", version="1.0", requires=(), **options):
    """A package whose import loads its module `_ext`."""
    extension(venv.site / name / "_ext", source, **options)
    venv.write(f"{name}/__init__.py", "from ._ext import use\n")
    venv.register(name, version, name, requires)
    return venv


def add_pure(venv, name, source="", version="1.0", requires=(), module=None):
    venv.write(f"{module or name}/__init__.py", source)
    venv.register(name, version, module or name, requires)
    return venv


def elsewhere(tmp_path, name):
    """A library to link to, which no loader will find."""
    return library(tmp_path / "elsewhere" / name)


def modules_in(result):
    return [one["module"] for one in result.record["frameworks"]]


def after_pasting(finding, venv, code, env=None):
    """The exit status of `code`, in a shell where the commands of the fix have been run."""
    commands = [step["command"] for step in finding["remedy"] if step["command"]]
    script = " && ".join([*commands, '"$0" -c "$1"'])
    done = subprocess.run(["sh", "-c", script, venv.python, code], env=variables(env))
    return done.returncode


def is_silent(result):
    return result.ids("error") + result.ids("warning") == []
