"""`compare` on 100 and 1,000 records of a default `bench`, beside Python's json.load of them."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Dict

from cost import cost
from product import GPUVET

NOISE = 0.02
SLOW_SPEED = 0.8


def write_fleet(record: Dict[str, Any], folder: Path, count: int) -> Path:
    """Copies of one record, each of its own machine and with noise. Returns the slow one."""
    chance = random.Random(count)
    slow = chance.randrange(count)
    original = json.dumps(record)
    for node in range(count):
        copy = json.loads(original)
        copy["machine"]["id"] = f"{node:08x}"
        for row in copy["measurements"]:
            if not row["verified"]:
                continue
            speed = chance.lognormvariate(0, NOISE) * (SLOW_SPEED if node == slow else 1)
            row["rate"] *= speed
            row["seconds"] /= speed
            for one in row["rounds"]:
                one["seconds"] = float(f"{one['seconds'] / speed:.6g}")
        (folder / f"node{node:04}.json").write_text(json.dumps(copy, indent=2))
    return folder / f"node{slow:04}.json"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", type=Path, help="the record to copy (default: run `bench`)")
    saved = parser.parse_args().record
    bench = [str(GPUVET), "bench", "--format", "json"]
    record = json.loads(saved.read_bytes() if saved else subprocess.check_output(bench))
    print(f"{sum(row['verified'] for row in record['measurements'])} rows a record")
    for count in (100, 1000):
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            slow = write_fleet(record, folder, count)
            ours = cost(GPUVET, "compare", folder, "--format", "json", allow=1)
            size = sum(file.stat().st_size for file in folder.iterdir())
            start = time.perf_counter()
            for file in folder.iterdir():
                json.loads(file.read_bytes())
            peer = time.perf_counter() - start
        records = json.loads(ours.stdout)["compared"]["records"]
        named = [Path(one["file"]).name for one in records if one["slower_rows"]]
        if named != [slow.name]:
            sys.exit(f"of {count} records, {slow.name} is slow, and compare named {named}")
        print(
            f"{count:>5} records, {size / 1e6:.0f} MB: {ours.seconds:.2f} s, "
            f"{ours.megabytes:.0f} MB resident; "
            f"json.load alone takes {peer / ours.seconds:.2f}x as long"
        )


if __name__ == "__main__":
    main()
