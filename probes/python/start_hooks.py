"""Runs what Python runs as it starts, one piece at a time, to find the one that stops it.

It is started with -S, and gets the site folders as its arguments.
"""

import importlib
import json
import os
import site
import sys


def announce(hook: str) -> None:
    os.write(1, f"\n@gpuvet {json.dumps(hook)}\n".encode("ascii"))


for folder in sys.argv[1:]:
    sys.path.append(folder)
    for name in sorted(os.listdir(folder)):
        if name.endswith(".pth"):
            announce(os.path.join(folder, name))
            site.addpackage(folder, name, set(sys.path))
for name in ("sitecustomize", "usercustomize"):
    paths = [os.path.join(folder, name + ".py") for folder in sys.path]
    for path in [path for path in paths if os.path.isfile(path)][:1]:
        announce(path)
        importlib.import_module(name)
os.write(1, b"\n@gpuvet done\n")
