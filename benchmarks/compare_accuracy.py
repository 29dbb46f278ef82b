"""How often `compare` cries wolf, and how often it catches a known slowdown, on real libraries."""

import argparse
import itertools
import json
import os
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Iterable, List, Tuple

import slowed_openblas
from product import GPUVET

# The records of one trial, in the order in which they are taken, and the share that OpenBLAS loses.
LOSSES = {"before": 0.0, "slow15": 0.15, "slow5": 0.05, "again": 0.0}
ONE_ROW = ["--size", "1024", "--backend", "openblas"]


def take_records(folder: Path, trials: int, bench: List[str], seconds: float) -> None:
    """Takes the trials that `folder` lacks, and starts none after `seconds`."""
    start = time.monotonic()
    hidden = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "LD_LIBRARY_PATH")
    plain = {name: value for name, value in os.environ.items() if name not in hidden}
    for trial, (name, loss) in itertools.product(range(trials), LOSSES.items()):
        file = folder / f"{trial:02}-{name}.json"
        if file.exists() or time.monotonic() - start > seconds:
            continue
        env = dict(plain)
        if loss:
            env["LD_LIBRARY_PATH"] = str(slowed_openblas.build(folder / name, loss))
        command = [str(GPUVET), "bench", *bench, "-o", str(file)]
        subprocess.run(command, env=env, capture_output=True, check=True)


def verdicts(before: Path, after: Path, slowed: bool, threshold: str) -> List[str]:
    """A slowdown counts only in a row of OpenBLAS; any changed row of a twin is a false alarm."""
    command = [str(GPUVET), "compare", str(before), str(after), "--threshold", threshold]
    done = subprocess.run([*command, "--format", "json"], capture_output=True)
    rows = json.loads(done.stdout)["comparisons"]
    return [row["verdict"] for row in rows if not slowed or row["backend"] == "openblas"]


def outcome(rows: List[str]) -> str:
    found = (word for word in ("slower", "faster", "inconclusive", "same") if word in rows)
    return next(found, "not compared")


def show(title: str, pairs: Iterable[Tuple[Path, Path]], slowed: bool, threshold: str) -> None:
    judged = [verdicts(*pair, slowed, threshold) for pair in pairs if all(map(Path.exists, pair))]
    counts = Counter(map(outcome, judged))
    rows = Counter(itertools.chain(*judged))
    hits = counts["slower"] if slowed else counts["slower"] + counts["faster"]
    print(f"{title:<36}{hits:>4} of {len(judged):<4}{'caught' if slowed else 'false alarms':<14}")
    print(f"    pairs {dict(counts.most_common())}, rows {dict(rows.most_common())}")


def judge_all(folder: Path, trials: int) -> None:
    def pairs(name: str) -> List[Tuple[Path, Path]]:
        return [
            (folder / f"{trial:02}-before.json", folder / f"{trial:02}-{name}.json")
            for trial in range(trials)
        ]

    plain = [file for pair in pairs("again") for file in pair]
    far_apart = list(zip(plain, plain[len(plain) // 2 :]))
    show("identical (target: at most 1 in 20)", pairs("again"), False, "5%")
    show("identical, far apart in time", far_apart, False, "5%")
    show("15% slower (target: 18 in 20)", pairs("slow15"), True, "5%")
    # A slowdown that equals the threshold measures below it half of the time.
    show("5% slower", pairs("slow5"), True, "5%")
    show("5% slower, --threshold 2%", pairs("slow5"), True, "2%")
    show("identical, --threshold 2%", pairs("again"), False, "2%")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=Path, help="keep records here, and reuse those there")
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--suite", action="store_true", help="whole default benches, not one row")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="of measuring; 0: none")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.records or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        take_records(folder, options.trials, [] if options.suite else ONE_ROW, options.seconds)
        judge_all(folder, options.trials)


if __name__ == "__main__":
    main()
