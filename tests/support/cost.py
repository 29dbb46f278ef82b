"""The time and memory that a command takes."""

import resource
import subprocess
import time
from dataclasses import dataclass
from typing import Any, Optional

from product import variables


@dataclass
class Cost:
    stdout: str
    seconds: float
    cpu_seconds: float
    megabytes: float  # The peak that is resident, mapped pages included.


def cost(*command: Any, env: "Optional[dict[str, Any]]" = None, allow: int = 0) -> Cost:
    """Ends the benchmark on a status other than 0 and `allow`."""
    # A child of this process would count this process's memory as its own.
    timed = ["time", "-f", "%M", *command]
    # With its bytecode cached, as it is for a user, an import is as fast as it gets.
    merged = variables({"PYTHONDONTWRITEBYTECODE": None, **(env or {})})
    cpu_before = _children_cpu_seconds()
    start = time.perf_counter()
    done = subprocess.run(timed, env=merged, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode not in (0, allow):
        raise SystemExit(f"{command[0]} failed:\n{done.stdout[:2000]}{done.stderr}")
    megabytes = int(done.stderr.split()[-1]) / 1000
    return Cost(done.stdout, seconds, _children_cpu_seconds() - cpu_before, megabytes)


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
