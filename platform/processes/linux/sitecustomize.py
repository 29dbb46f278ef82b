"""Saves the exception that ends a watched Python whose stderr is a terminal.

It takes itself off the search path first, so the job and its children see nothing of it. It must
run in any Python, and so has no annotations.
"""

import atexit
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))


def save_error():
    # type: () -> None
    error = getattr(sys, "last_value", None)
    if error is not None and os.path.isdir(HERE):
        import traceback

        lines = traceback.format_exception(type(error), error, sys.last_traceback)
        with open(os.path.join(HERE, "error"), "wb") as file:
            file.write("".join(lines).encode("utf-8", "replace"))


sys.path[:] = [folder for folder in sys.path if folder != HERE]
others = [folder for folder in os.environ.pop("PYTHONPATH", HERE).split(":") if folder != HERE]
if others:
    os.environ["PYTHONPATH"] = ":".join(others)
atexit.register(save_error)
this_module = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")  # The environment's own, if it has one.
except ImportError:
    sys.modules["sitecustomize"] = this_module
