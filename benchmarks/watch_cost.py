"""What `gpuvet watch` costs a job: its own CPU time, and wall times with and without it."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Dict

from cost import cost
from product import GPUVET, ROOT
from real_environments import installed

# A fixed amount of work in a process with PyTorch's large memory map. As it ends, it reads the
# CPU time that the scheduler has given to its parent and to the parent's other children.
JOB = """
import glob, json, os, sys, time, torch
torch.set_num_threads(1)
a = torch.rand(512, 512)
start = time.perf_counter()
for _ in range(int(sys.argv[1])):
    a @ a
seconds = time.perf_counter() - start
watcher = 0.0
for stat in glob.glob("/proc/[0-9]*/stat"):
    try:
        pid, parent = int(stat.split("/")[2]), int(open(stat).read().rpartition(")")[2].split()[1])
        if os.getppid() in (pid, parent) and pid != os.getpid():
            for task in glob.glob(f"/proc/{pid}/task/*/schedstat"):
                watcher += int(open(task).read().split()[0]) / 1e9
    except OSError:
        pass
print(json.dumps({"work": seconds, "watcher": watcher}), flush=True)
os._exit(0)
"""


def fixed_cost(env: Dict[str, str]) -> float:
    """Starting, and writing the summary."""
    return statistics.median(
        cost(GPUVET, "watch", "true", env=env).seconds - cost("true", env=env).seconds
        for _ in range(21)
    )


def measure(env: Dict[str, str], pairs: int, seconds: float) -> None:
    python = installed("conda-torch-2.5") / "bin/python"
    trial = json.loads(cost(python, "-c", JOB, "100", env=env).stdout)
    job = [python, "-c", JOB, str(int(100 * seconds / trial["work"]))]
    ratios, shares, walls = [], [], []
    for pair in range(pairs):
        order = [False, True] if pair % 2 else [True, False]
        runs = {on: cost(*([GPUVET, "watch", "--"] if on else []), *job, env=env) for on in order}
        walls.append(runs[False].seconds)
        ratios.append(runs[True].seconds / runs[False].seconds - 1)
        shares.append(json.loads(runs[True].stdout)["watcher"] / runs[True].seconds)
    print(f"the job alone      {statistics.median(walls):.1f} s, {pairs} pairs")
    print(
        f"gpuvet's CPU time  {statistics.median(shares):.2%} of one core, "
        f"at most {max(shares):.2%} (target 1%)"
    )
    print(
        f"wall time          {statistics.median(ratios):+.2%}, "
        f"from {min(ratios):+.2%} to {max(ratios):+.2%}"
    )
    print(f"start and summary  {1000 * fixed_cost(env):.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=6)
    parser.add_argument("--seconds", type=float, default=4, help="of work after the import")
    parser.add_argument("--real-driver", action="store_true", help="sample this machine's NVML")
    options = parser.parse_args()
    env = {"LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", "")}
    with tempfile.TemporaryDirectory() as folder:
        if not options.real_driver:
            subprocess.run([ROOT / "dev", "build", "linux", "sim_nvml"], check=True)
            name = "libnvidia-ml.so.1"
            Path(folder, name).symlink_to(ROOT / "build/linux/sim" / name)
            env["LD_LIBRARY_PATH"] = folder
            print("NVML is simulated: the cost of a real driver's answers is not in these figures")
        measure(env, options.pairs, options.seconds)


if __name__ == "__main__":
    main()
