"""`check --static` beside `import torch`, and what a full `check` adds to the imports."""

import json
import statistics

from cost import cost
from product import GPUVET
from real_environments import installed

ROUNDS = 9


def beside_the_import(name: str, target: int) -> None:
    folder = installed(name)
    importing = (folder / "bin/python", "-c", "import torch")
    # With a GPU to ask about, the fatbins of every library are read too.
    static = (GPUVET, "check", "--static", "--gpu", "RTX 3060", "--python", folder)
    _warm_up, *rounds = [(cost(*importing), cost(*static)) for _ in range(1 + ROUNDS)]
    slow = statistics.median(imported.seconds for imported, _ in rounds)
    fast = statistics.median(checked.seconds for _, checked in rounds)
    megabytes = max(checked.megabytes for _, checked in rounds)
    print(name)
    print(f"import torch     {slow:.3f} s")
    print(f"check --static   {fast:.3f} s, {slow / fast:.1f}x faster (target {target}x)")
    print(f"                 {megabytes:.0f} MB resident (target 100 MB)")


def main() -> None:
    beside_the_import("conda-torch-2.5", 25)
    beside_the_import("pip-vllm", 1)
    folder = installed("conda-torch-2.5")
    extras = []
    for _ in range(3):
        full = cost(GPUVET, "check", "--python", folder, "--format", "json")
        frameworks = json.loads(full.stdout)["frameworks"]
        extras.append(full.seconds - sum(one["run"]["startup_seconds"] for one in frameworks))
    print(f"check            {statistics.median(extras):.1f} s beyond the imports (target 5 s)")


if __name__ == "__main__":
    main()
