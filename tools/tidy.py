"""Runs clang-tidy on the files named on stdin, with the options of the build that compiles each.

Kernels in .cu files are tidied through the simulated driver, which includes them.

Reading the standard headers would take most of the time, so clang precompiles them once. Our own
headers are not among them: they are tidied too, and a missing include is an error here.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Dict, List, Optional, Tuple


def windows_options() -> List[str]:
    ask = ["x86_64-w64-mingw32-g++-posix", "-print-libgcc-file-name"]
    headers = Path(subprocess.check_output(ask, text=True).strip()).parent / "include/c++"
    target = "x86_64-w64-mingw32"
    return [f"--target={target}", f"-isystem{headers}", f"-isystem{headers / target}"]


def read_command(command: str) -> Tuple[List[str], Optional[Path]]:
    """The options for clang, and the header that the build precompiles for this file."""
    options, header = ["-w", "-Qunused-arguments"], None
    words = iter(shlex.split(command)[1:])
    for word in words:
        if word in ("-o", "-c"):
            next(words)
        elif word == "-include":
            header = Path(next(words))
        else:
            options.append(word)
    return options, header


def sources_of(unit: Path) -> List[Path]:
    """Each is tidied alone, with the options of the unit that the build compiles it in."""
    if unit.parent.name != "Unity":
        return [unit.resolve()]
    return [Path(name).resolve() for name in re.findall(r'#include "(.+)"', unit.read_text())]


class Build:
    def __init__(self, folder: Path, scratch: Path) -> None:
        entries = json.loads((folder / "compile_commands.json").read_text())
        self.commands = {
            source: one["command"] for one in entries for source in sources_of(Path(one["file"]))
        }
        self.target = windows_options() if folder.name == "windows" else []
        self.scratch = scratch / folder.name
        self.precompiled: Dict[Path, str] = {}

    def precompile(self, header: Path) -> str:
        """clang's counterpart of one of the build's precompiled headers."""
        if header not in self.precompiled:
            options, _ = read_command(self.commands[Path(f"{header}.cxx").resolve()])
            if header.parent.name == "level_test.dir":
                options += ["-include", "gmock/gmock.h"]
            self.precompiled[header] = output = f"{self.scratch}-{header.parent.stem}.pch"
            source = ["-x", "c++-header", "cmake/precompiled.h", "-fpch-instantiate-templates"]
            subprocess.run(
                ["clang++-22", *options, *self.target, *source, "-o", output], check=True
            )
        return self.precompiled[header]

    def tidy_command(self, source: Path) -> List[str]:
        options, header = read_command(self.commands[source])
        if header:
            options += ["-include-pch", self.precompile(header)]
        tool = ["clang-tidy-22", "--quiet", "--config-file=.clang-tidy"]
        return [*tool, str(source), "--", *options, *self.target]


def tidy(command: List[str]) -> bool:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        print(done.stdout)
    return done.returncode == 0


def main() -> int:
    waiting = {Path(name).resolve() for name in sys.stdin.read().splitlines()}
    commands: List[List[str]] = []
    with tempfile.TemporaryDirectory() as scratch:
        for folder in (Path("build/linux"), Path("build/windows")):
            if waiting and (folder / "compile_commands.json").exists():
                build = Build(folder, Path(scratch))
                commands += map(build.tidy_command, sorted(waiting & build.commands.keys()))
                waiting -= build.commands.keys()
        for source in sorted(waiting):
            print(f"{source}: no build compiles this; run ./dev build first")
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            passed = list(pool.map(tidy, commands))
    return 0 if all(passed) and not waiting else 1


if __name__ == "__main__":
    sys.exit(main())
