"""`gpuvet watch` on a real PyTorch that trains on the CPU, fed by a DataLoader's workers."""

import json

import pytest
import sim
from product import gpuvet
from real_environments import installed

TRAINING = """
import time, torch
data = torch.utils.data.TensorDataset(torch.rand(4096, 256), torch.rand(4096, 1))
loader = torch.utils.data.DataLoader(data, 256, num_workers=2, persistent_workers=True)
model = torch.nn.Sequential(torch.nn.Linear(256, 512), torch.nn.ReLU(), torch.nn.Linear(512, 1))
optimiser = torch.optim.SGD(model.parameters(), lr=0.001)
end = time.monotonic() + 3
while time.monotonic() < end:
    for x, y in loader:
        optimiser.zero_grad()
        (model(x) - y).square().mean().backward()
        optimiser.step()
print("trained")
"""


@pytest.mark.parametrize("name", ["conda-torch-2.5", "pip-torch"])
@pytest.mark.parametrize("beside_a_gpu", [False, True])
def test_training_on_the_cpu_is_cpu_only(name, beside_a_gpu, tmp_path):
    folder = installed(name)
    # Only NVML is simulated: no framework runs on the simulated driver.
    if beside_a_gpu:
        (tmp_path / "libnvidia-ml.so.1").symlink_to(sim.LINUX / "libnvidia-ml.so.1")
    env = {"LD_LIBRARY_PATH": tmp_path, "PYTHONDONTWRITEBYTECODE": 1}
    saved = tmp_path / "watch.json"
    job = (folder / "bin/python", "-c", TRAINING)
    done = gpuvet("watch", "-o", saved, "--no-redact", "--", *job, env=env)
    assert (done.status, done.stdout) == (0, "trained\n"), done.stderr
    record = json.loads(saved.read_text())
    assert record["watch"]["verdict"] == "cpu-only"
    assert record["verdict"]["status"] == ("broken" if beside_a_gpu else "cpu-only")
    assert record["watch"]["processes"] >= 3
    cublas = [one for one in record["libraries"] if one["name"].startswith("libcublas.so")]
    assert len(cublas) == 1 and cublas[0]["path"].startswith(str(folder))
