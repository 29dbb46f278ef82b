"""A real record of each command, and copies of them that are full of foreign text."""

import copy
import functools
import json
import random
import shutil
import sys
import tempfile
from pathlib import Path

import sim
from fleets import write_fleet
from product import GPUVET, ROOT, gpuvet, gpuvet_json
from stand_ins import Venv, on_gpu

KINDS = ["healthy", "broken", "bench", "long-bench", "compare", "trend", "watch", "deps", "explain"]
KINDS += ["fleet"]

# These hold an enum's value or a version, or choose what is drawn.
_FIXED_FIELDS = {
    *("status", "severity", "outcome", "workload", "device", "verdict", "kind", "os", "shell"),
    *("build", "fault", "stopped", "moved", "mode", "role", "command", "compute_capability"),
    *("step", "steps", "why", "discovery", "source", "search", "remark", "inquiry", "expected"),
    *("layer", "action", "glibc", "state", "paired_by"),
}
_FIXED_VALUES = {"", "GPU", "Driver", "Python"}


def _bench(*arguments, **settings):
    options = ("--backend", "builtin,cublas", "--size", "64", *arguments)
    return gpuvet_json("bench", *options, env=sim.variables(memory_mib=256, **settings)).record


def long_bench(rows):
    """The rows of a real run, repeated under new labels with 75 samples in 5 rounds each."""
    bench = copy.deepcopy(record("bench"))
    real = [row for row in bench["measurements"] if row["verified"]]
    noise = random.Random(1)
    bench["measurements"] = []
    for index in range(rows):
        row = dict(real[index % len(real)], burn=[], workload="conv", variant="forward NHWC")
        times = [float(f"{row['seconds'] * noise.uniform(1, 1.02):.6g}") for _ in range(85)]
        row["samples"] = times[:75]
        row["rounds"] = [
            {**dict.fromkeys(row["rounds"][0]), "seconds": a, "control_seconds": b}
            for a, b in zip(times[75:80], times[80:])
        ]
        row["label"] = f"ResNet-50 layer {index // len(real)}"
        bench["measurements"].append(row)
    return bench


def _compared(folder, *speeds):
    for index, speed in enumerate(speeds):
        bench = long_bench(6)
        bench["created"] = f"2025-01-0{index + 1}T00:00:00Z"
        bench["machine"]["variables"]["OMP_NUM_THREADS"] = str(index)
        for row in bench["measurements"][:2]:
            row.update(rate=row["rate"] * speed, seconds=row["seconds"] / speed)
            row["samples"] = [sample / speed for sample in row["samples"]]
            for one in row["rounds"]:
                one["seconds"] /= speed
        (folder / f"{index}.json").write_text(json.dumps(bench))
    return gpuvet_json("compare", *(f"{i}.json" for i in range(len(speeds))), cwd=folder).record


def _make(kind, folder):
    if kind in ("healthy", "broken"):
        venv = Venv(folder / "env").add_torch()
        if kind == "broken":
            shutil.rmtree(venv.site / "nvidia/cublas/lib")
        return venv.check(env=on_gpu()).record
    if kind == "fleet":
        write_fleet(folder, record("bench"), count=6, slow=[2], missing=[4], new=1)
        return gpuvet_json("compare", "before", "after", cwd=folder).record
    if kind == "watch":
        job = (sys.executable, "-S", ROOT / "tests/gpu/job.py", "busy")
        done = gpuvet("watch", "--format", "json", "--", *job, env=sim.variables(board=folder))
        return json.loads(done.stderr)
    return {
        "bench": lambda: _bench("--seconds", "1.1"),
        "long-bench": lambda: long_bench(110),
        "compare": lambda: _compared(folder, 1, 0.5),
        "trend": lambda: _compared(folder, 1, 1, 0.5, 0.5),
        "deps": lambda: gpuvet_json("deps", GPUVET).record,
        "explain": lambda: gpuvet_json("explain", "driver-too-old").record,
    }[kind]()


@functools.lru_cache(maxsize=None)
def record(kind):
    with tempfile.TemporaryDirectory() as folder:
        return _make(kind, Path(folder))


def with_suffix(value, suffix, field=""):
    """A copy in which every free string ends in `suffix`."""
    if isinstance(value, dict):
        return {name: with_suffix(member, suffix, name) for name, member in value.items()}
    if isinstance(value, list):
        return [with_suffix(item, suffix, field) for item in value]
    if not isinstance(value, str) or value in _FIXED_VALUES or field in _FIXED_FIELDS:
        return value
    return value if field.endswith(("version", "_host")) else value + suffix


def drawn(content, format, *options):
    """What `gpuvet report` makes of a record."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "record.json"
        file.write_text(json.dumps(content))
        done = gpuvet("report", file, "--format", format, *options)
    assert done.status in (0, 1) and done.stderr == "", done.stderr
    return done.stdout
