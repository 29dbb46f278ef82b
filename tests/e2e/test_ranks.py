"""No two ranks of one launch write one file."""

import json
import socket

import pytest
from product import GPUVET, gpuvet, succeed

HOST = socket.gethostname()
QUICK = ("explain", "gpu-hidden")


def names(folder):
    return sorted(file.name for file in folder.iterdir())


def mpirun(ranks, *arguments, cwd):
    local = ["--allow-run-as-root", "--oversubscribe", "--mca", "oob_tcp_if_include", "lo"]
    succeed("mpirun", *local, "-np", ranks, GPUVET, *arguments, cwd=cwd, timeout=120)


def srun(rank, tasks, nodes):
    counts = {"STEP_NUM_TASKS": tasks, "NTASKS": tasks, "STEP_NUM_NODES": nodes, "NNODES": nodes}
    return {f"SLURM_{k}": v for k, v in {"PROCID": rank, "STEP_ID": 0, **counts}.items()}


def test_each_rank_of_open_mpi_gets_its_own_files(tmp_path):
    bench = ["bench", "gemm", "--backend", "builtin", "--size", "16", "--threads", "1"]
    mpirun(3, *bench, "-o", "{host}.json", "-o", "all.json", "-o", "r{rank}.json", cwd=tmp_path)
    stems = [f"{stem}{rank}" for stem in (f"{HOST}-rank", "all-rank", "r") for rank in range(3)]
    assert names(tmp_path) == sorted(f"{stem}.json" for stem in stems)
    assert all(json.loads(file.read_bytes())["measurements"] for file in tmp_path.iterdir())


def test_a_lone_rank_of_open_mpi_keeps_the_plain_names(tmp_path):
    mpirun(1, *QUICK, "-o", "{host}.json", "-o", "all.json", cwd=tmp_path)
    assert names(tmp_path) == sorted([f"{HOST}.json", "all.json"])


BATCH_SCRIPT = {"SLURM_PROCID": 0, "SLURM_NTASKS": 8, "SLURM_NNODES": 2}
MPI_RANK = {"OMPI_COMM_WORLD_RANK": 5, "OMPI_COMM_WORLD_SIZE": 8, "OMPI_COMM_WORLD_LOCAL_SIZE": 4}
TORCHRUN = {"RANK": 3, "WORLD_SIZE": 4, "LOCAL_WORLD_SIZE": 2, "TORCHELASTIC_RUN_ID": "none"}


@pytest.mark.parametrize(
    ("env", "pattern", "name"),
    [
        ({}, "{host}-{rank}.json", f"{HOST}-0.json"),
        (BATCH_SCRIPT, "a.json", "a.json"),
        ({"RANK": 3, "WORLD_SIZE": 4}, "a.json", "a.json"),
        (srun(0, 1, 1), "a.json", "a.json"),
        (srun(1, 2, 2), "{host}.json", f"{HOST}.json"),
        (srun(0, 4, 2), "{host}.json", f"{HOST}-rank0.json"),
        (srun(1, 2, 2), "a.json", "a-rank1.json"),
        (srun(1, 2, 2), "./a", "a-rank1"),
        ({"SLURM_PROCID": 2}, "{host}.json", f"{HOST}-rank2.json"),
        ({**srun(1, 2, 2), **MPI_RANK}, "{host}.json", f"{HOST}-rank5.json"),
        ({**srun(1, 2, 2), **TORCHRUN}, "{host}.json", f"{HOST}-rank3.json"),
    ],
)
def test_the_launchers_variables_decide_the_name(tmp_path, env, pattern, name):
    done = gpuvet(
        *QUICK, "--format", "json", "-o", pattern, "-o", "/dev/null", env=env, cwd=tmp_path
    )
    assert (done.status, names(tmp_path)) == (0, [name])
    assert "saved /dev/null\n" in done.stderr
