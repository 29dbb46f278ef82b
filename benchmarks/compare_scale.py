"""`compare` on 100 and 1,000 machines' default `bench`, beside Python's json.load of them."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Dict, List, Optional

from cost import cost
from product import GPUVET, ROOT

NOISE = 0.02
SLOW_SPEED = 0.8
FAILING_CHECK = ROOT / "tests/cases/frameworks/cpu-build.json"


def write_fleet(record: Dict[str, Any], folder: Path, count: int, slow_speed: float) -> Path:
    """Copies of one record, each of its own machine and with noise. Returns the slow one."""
    chance = random.Random(f"{count} {folder.name}")
    folder.mkdir()
    slow = chance.randrange(count)
    original = json.dumps(record)
    for node in range(count):
        copy = json.loads(original)
        copy["machine"]["id"] = f"{node:08x}"
        for row in copy["measurements"]:
            if not row["verified"]:
                continue
            speed = chance.lognormvariate(0, NOISE) * (slow_speed if node == slow else 1)
            row["rate"] *= speed
            row["seconds"] /= speed
            for one in row["rounds"]:
                one["seconds"] = float(f"{one['seconds'] / speed:.6g}")
        (folder / f"node{node:04}.json").write_text(json.dumps(copy, indent=2))
    return folder / f"node{slow:04}.json"


def measure(label: str, folders: List[Path], slow: Optional[Path]) -> None:
    ours = cost(GPUVET, "compare", *folders, "--format", "json", allow=1 if slow else 0)
    files = [file for folder in folders for file in folder.iterdir()]
    start = time.perf_counter()
    for file in files:
        json.loads(file.read_bytes())
    peer = time.perf_counter() - start
    records = json.loads(ours.stdout)["compared"]["records"]
    named = [Path(one["file"]).name for one in records if one["slower_rows"]]
    expected = [slow.name] if slow else []
    if named != expected:
        sys.exit(f"of {label}, {expected} are slow, and compare named {named}")
    print(
        f"{label:>12}, {sum(file.stat().st_size for file in files) / 1e6:.0f} MB: "
        f"{ours.seconds:.2f} s, {ours.megabytes:.0f} MB resident; "
        f"json.load alone takes {peer / ours.seconds:.2f}x as long"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", type=Path, help="the record to copy (default: run `bench`)")
    saved = parser.parse_args().record
    bench = [str(GPUVET), "bench", "--format", "json"]
    record = json.loads(saved.read_bytes() if saved else subprocess.check_output(bench))
    print(f"{sum(row['verified'] for row in record['measurements'])} rows a record")
    for count in (100, 1000):
        with tempfile.TemporaryDirectory() as temporary:
            before, after = Path(temporary) / "before", Path(temporary) / "after"
            write_fleet(record, before, count, 1)
            slow = write_fleet(record, after, count, SLOW_SPEED)
            measure(f"{count} records", [after], slow)
            measure(f"{count} pairs", [before, after], slow)
    report = [str(GPUVET), "report", str(FAILING_CHECK), "--rediagnose", "--format", "json"]
    failing = json.loads(subprocess.run(report, capture_output=True).stdout)
    with tempfile.TemporaryDirectory() as temporary:
        folders = [Path(temporary) / side for side in ("before", "after")]
        for folder in folders:
            write_fleet(failing, folder, 1000, 1)
        measure("1000 pairs of a failing check", folders, None)


if __name__ == "__main__":
    main()
