"""Adds a saved record to tests/cases, or brings the cases' diagnoses up to date.

usage: ./dev case RECORD.json GROUP/NAME
       ./dev case --update
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any, Callable, Dict, Iterator, List

ROOT = Path(__file__).resolve().parents[1]
CASES = ROOT / "tests/cases"
DIAGNOSIS = ("verdict", "findings", "checks", "environments")
# Words that are drawn from other facts, and what tells one run or machine from another.
LEFT_OUT = {"found_by", "origin", "provider_hint", "searched", "sought", "stated_by", "created"}
LEFT_OUT |= {"host_name", "diagnosed_by", "loaded", "samples", "startup_seconds"}
# Where these are false or zero, that is their default.
USUALLY_ZERO = {"unchecked", "commit_bytes", "needs_new_runtime", "already_loaded", "deleted"}
USUALLY_ZERO |= {"in_32_bit_process", "incidental", "alternative", "simulated", "is_stub"}

Record = Dict[str, Any]


def without_defaults(value: Any) -> Any:
    if isinstance(value, list):
        return [without_defaults(item) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {}
    for key, member in value.items():
        # An empty variable, or an optional part that is there, says something.
        member = member if key == "variables" else without_defaults(member)
        is_zero = key in USUALLY_ZERO and not member
        if key not in LEFT_OUT and member not in (None, "", []) and not is_zero:
            kept[key] = member
    return kept


def diagnosis_of(record: Record) -> Record:
    command = [str(ROOT / "build/linux/gpuvet"), "report", "-", "--rediagnose", "--format", "json"]
    done = subprocess.run(command, input=json.dumps(record), capture_output=True, text=True)
    if not done.stdout:
        sys.exit(done.stderr)
    judged = json.loads(done.stdout)
    return {key: without_defaults(judged[key]) for key in DIAGNOSIS if judged[key]}


def objects_in(value: Any) -> Iterator[Record]:
    if isinstance(value, dict):
        yield value
    for item in value.values() if isinstance(value, dict) else value:
        if isinstance(item, (dict, list)):
            yield from objects_in(item)


def pruned(facts: Record, key: str, keep: Callable[[Any], bool]) -> Record:
    copy: Record = json.loads(json.dumps(facts))
    for part in list(objects_in(copy)):
        if isinstance(part.get(key), list):
            part[key] = [item for item in part[key] if keep(item)]
        elif isinstance(part.get(key), dict):
            part[key] = {name: item for name, item in part[key].items() if keep(name)}
    return copy


def name_of(item: Any) -> str:
    return item if isinstance(item, str) else str(item.get("name") or item.get("path"))


def case_of(record: Record) -> Record:
    """Its facts, less the long lists' items that its diagnosis does not rest on."""
    record = {**record, "redacted": False}
    expected = diagnosis_of(record)
    facts = without_defaults({key: record[key] for key in record if key not in DIAGNOSIS})
    said = json.dumps(expected)
    on_gpu = json.dumps(facts.get("gpu_code", []))
    cuts: Dict[str, Callable[[Any], bool]] = {
        "libraries": lambda one: "version" in one or name_of(one) in said + on_gpu,
        "packages": lambda one: name_of(one) in said or "torch" in name_of(one),
        "other_copies": lambda one: name_of(one) in said,
        "variables": lambda name: name in said and "PATH" not in name,
        "measurements": lambda row: row.get("device") == "gpu",
        "search_path": lambda _: False,
        "rounds": lambda _: False,
        "roofs": lambda _: False,
    }
    for key, keep in cuts.items():
        smaller = pruned(facts, key, keep)
        if smaller != facts and diagnosis_of(smaller) == expected:
            facts = smaller
    case: Record = {**without_defaults(facts), **expected}
    if diagnosis_of(case) != expected:
        sys.exit("the diagnosis rests on something that a case leaves out")
    return case


def save(case: Record, path: Path) -> None:
    """A line for each fact, and for each line of the diagnosis, so that a diff can be read."""
    lines: List[str] = []
    for key, value in case.items():
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        if key == "findings":
            text = json.dumps(value, ensure_ascii=False, indent=1)
        elif isinstance(value, list):
            items = [json.dumps(item, ensure_ascii=False, separators=(",", ":")) for item in value]
            text = "[\n " + ",\n ".join(items) + "\n]"
        lines.append(f'"{key}": {text}')
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def update(path: Path) -> None:
    case = json.loads(path.read_text(encoding="utf-8"))
    if "question" in case:
        facts = {key: case[key] for key in case if key not in DIAGNOSIS}
        save({**facts, **diagnosis_of(facts)}, path)


def main(arguments: List[str]) -> None:
    if arguments == ["--update"]:
        for path in CASES.rglob("*.json"):
            update(path)
    elif len(arguments) == 2:
        record = json.loads(Path(arguments[0]).read_text(encoding="utf-8"))
        save(case_of(record), CASES / f"{arguments[1]}.json")
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
