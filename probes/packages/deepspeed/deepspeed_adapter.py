"""DeepSpeed, for probes/python/worker.py."""

import importlib
import os
import pathlib
import sys
from typing import Any, List, Tuple


class Adapter:
    native_name = ""
    computes = False

    def __init__(self, deepspeed: Any) -> None:
        self.deepspeed = deepspeed

    @staticmethod
    def own_steps(module: str) -> List[str]:
        return ["ops", "fp16", "model"]

    def version(self) -> str:
        return str(self.deepspeed.__version__)

    def accelerator(self) -> str:
        try:
            return str(importlib.import_module("deepspeed.accelerator").get_accelerator()._name)
        except ImportError:  # Before 0.8.
            return "cuda"

    def compatible_ops(self) -> Any:
        info = importlib.import_module("deepspeed.git_version_info")
        return getattr(
            self.deepspeed.ops, "__compatible_ops__", getattr(info, "compatible_ops", {})
        )

    def ops(self, ladder: Any) -> Tuple[str, str]:
        ladder.put_environment_on_path()
        info = importlib.import_module("deepspeed.git_version_info")
        built = [name for name, is_built in info.installed_ops.items() if is_built]
        # Ops for another device are never loaded.
        has_gpu = bool(ladder.torch_gpus(sys.modules["torch"]))
        device = "cuda" if has_gpu else "cpu"
        usable = built if getattr(info, "accelerator_name", "cuda") == device else []
        builders = importlib.import_module("deepspeed.ops.op_builder.all_ops").ALL_OPS
        loaded = [
            name for name in usable if name in builders and builders[name].load(verbose=False)
        ]
        compatible = {
            name: is_compatible
            for name, is_compatible in self.compatible_ops().items()
            if name not in built and name != "deepspeed_not_implemented"
        }
        groups = {
            "built and loaded": loaded,
            "built for another device": [name for name in built if name not in usable],
            "compiled at first use": [name for name in compatible if compatible[name]],
            "not available": [name for name in compatible if not compatible[name]],
        }
        return "passed", "; ".join(
            f"{label}: {', '.join(names)}" for label, names in groups.items() if names
        )

    def fp16(self, ladder: Any) -> Tuple[str, str]:
        """Asks what deepspeed.initialize asks. Releases before 0.8 do not."""
        try:
            accelerator = importlib.import_module("deepspeed.accelerator").get_accelerator()
        except ImportError:
            return "passed", "not refused"
        # Older releases ask the GPU for its capability, whether or not there is one.
        if accelerator._name == "cuda" and not ladder.torch_gpus(sys.modules["torch"]):
            return "skipped", "not asked: there is no GPU"
        try:
            if accelerator.is_fp16_supported():
                return "passed", "not refused"
        except Exception as error:
            return "skipped", f"not asked: {type(error).__name__}: {error}"
        ladder.record["refuses_fp16"] = True
        return "skipped", f"its {accelerator._name} accelerator does not support fp16 here"

    def start_process_group(self, distributed: Any, scratch: str) -> bool:
        """A group of one. PyTorch's fake back end opens no socket; Gloo's is kept on loopback."""
        try:
            fake = importlib.import_module("torch.testing._internal.distributed.fake_pg")
            distributed.init_process_group("fake", store=fake.FakeStore(), rank=0, world_size=1)
            return True
        except ImportError:
            if sys.platform != "linux" or not scratch:
                return False
        os.environ["GLOO_SOCKET_IFNAME"] = "lo"
        store = distributed.FileStore(str(pathlib.Path(scratch, "store")), 1)
        distributed.init_process_group("gloo", store=store, rank=0, world_size=1)
        return True

    def model(self, ladder: Any) -> Tuple[str, str]:
        torch: Any = sys.modules["torch"]
        gpus = ladder.torch_gpus(torch)[:1]  # DeepSpeed gives each process one GPU.
        if not gpus and self.accelerator() != "cpu":
            return "skipped", "no model was initialised: this DeepSpeed is set up for a GPU"
        os.environ.update(RANK="0", LOCAL_RANK="0", WORLD_SIZE="1", LOCAL_SIZE="1")
        if not self.start_process_group(
            importlib.import_module("torch.distributed"), ladder.scratch
        ):
            return "skipped", "no model was initialised: this PyTorch would open a network port"
        # On a CPU these are compiled at the start, which takes a minute, and serve only to talk to
        # other processes.
        self.compatible_ops().update(deepspeed_shm_comm=False, deepspeed_ccl_comm=False)
        linear = torch.nn.Linear(2, 1, bias=False)
        linear.weight.data = torch.tensor([[3.0, 5.0]])
        engine = self.deepspeed.initialize(
            model=linear,
            optimizer=torch.optim.SGD(linear.parameters(), lr=1),
            config={"train_batch_size": 1, "fp16": {"enabled": False}, "gradient_clipping": 0},
        )[0]

        def train(gpu: Any) -> str:
            engine.backward(engine(torch.tensor([[1.0, 2.0]], device=engine.device)).sum())
            engine.step()
            weight = linear.weight
            return str(ladder.verify(weight.tolist(), [2, 3], str(weight.device), gpu))

        return "passed", f"trained a small model {ladder.on_each(gpus, train)}"
