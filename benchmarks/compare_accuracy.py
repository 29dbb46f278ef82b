"""How often `compare` cries wolf, and how often it catches a known slowdown, on real libraries."""

import argparse
import itertools
import json
import statistics
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, Dict, List, Sequence, Tuple

import product
import slowed_openblas

UNSET = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "LD_LIBRARY_PATH")
Pair = Tuple[Path, Path]
Row = Dict[str, Any]


def take_record(file: Path, bench: List[str], loss: int = 0) -> Path:
    """With OpenBLAS slower by `loss` percent. A record that is there already is kept."""
    if not file.exists():
        slowed = slowed_openblas.build(file.parent / f"slow{loss}", loss / 100) if loss else None
        changes = {**dict.fromkeys(UNSET), "LD_LIBRARY_PATH": slowed and str(slowed)}
        command = [str(product.GPUVET), "bench", *bench, "-o", str(file)]
        subprocess.run(command, env=product.variables(changes), capture_output=True, check=True)
    return file


def compared_rows(files: Sequence[Path], threshold: int) -> List[Row]:
    command = [str(product.GPUVET), "compare", *map(str, files), "--threshold", f"{threshold}%"]
    done = subprocess.run([*command, "--format", "json"], capture_output=True, check=False)
    rows: List[Row] = json.loads(done.stdout)["comparisons"]
    return rows


def outcome(rows: List[Row]) -> str:
    verdicts = {row["verdict"] for row in rows}
    found = (word for word in ("slower", "faster", "inconclusive", "same") if word in verdicts)
    return next(found, "not compared")


def show(title: str, cases: Sequence[Sequence[Path]], threshold: int = 5) -> None:
    judged = [compared_rows(files, threshold) for files in cases]
    rows = list(itertools.chain(*judged))
    print(f"{title}, --threshold {threshold}: {len(cases)} comparisons")
    print(f"    whole {dict(Counter(map(outcome, judged)).most_common())}")
    print(f"    rows  {dict(Counter(row['verdict'] for row in rows).most_common())}")
    if rows:
        print(f"    median change {statistics.median(row['change'] for row in rows):+.1%}")


def show_trends(plain: List[Path], slowed: List[Pair]) -> None:
    """The stretches overlap, so they are not independent."""
    show("trends of 12 identical", [plain[end - 12 : end] for end in range(12, len(plain) + 1)])
    stepped = []
    for (last, first_slow), (_, second_slow) in zip(slowed, slowed[1:]):
        end = plain.index(last) + 1
        if end >= 6:
            stepped.append([*plain[end - 6 : end], first_slow, second_slow])
    show("trends of 6 identical and 2 that are 10% slower", stepped)


def run(folder: Path, count: int, bench: List[str], losses: List[int]) -> None:
    """Plain records, with a slowed one after each. Neighbours make the pairs."""
    plain = [take_record(folder / "00-plain.json", bench)]
    slowed: Dict[int, List[Pair]] = {loss: [] for loss in losses}
    for number in range(count):
        if losses:
            loss = losses[number % len(losses)]
            record = take_record(folder / f"{number:02}-slow{loss}.json", bench, loss)
            slowed[loss].append((plain[-1], record))
        plain.append(take_record(folder / f"{number + 1:02}-plain.json", bench))
    neighbours = list(zip(plain, plain[1:]))
    show("identical", neighbours)
    show("identical", neighbours, 2)
    show("identical, far apart in time", list(zip(plain, plain[(count + 2) // 2 :])))
    for loss, pairs in slowed.items():
        # A slowdown that equals the threshold measures below it half of the time.
        show(f"{loss}% slower", pairs, 5 if loss > 5 else 2)
    show_trends(plain, slowed.get(10, []))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=Path, help="keep records here, and reuse those there")
    parser.add_argument("--pairs", type=int, default=40, help="of identical runs")
    parser.add_argument("--rounds", help="for gpuvet bench")
    parser.add_argument("--threads", help="for gpuvet bench")
    parser.add_argument("--backend", default="openblas", help="only OpenBLAS is also slowed")
    parser.add_argument("--suite", action="store_true", help="whole default benches, none slowed")
    options = parser.parse_args()
    bench = ["--rounds", options.rounds] if options.rounds else []
    bench += ["--threads", options.threads] if options.threads else []
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.records or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        if options.suite:
            run(folder, options.pairs, bench, [])
        else:
            bench += ["--size", "1024", "--backend", options.backend]
            run(folder, options.pairs, bench, [10, 5] if options.backend == "openblas" else [])


if __name__ == "__main__":
    main()
