"""CTranslate2, for probes/python/worker.py."""

import importlib
import math
import os
from typing import Any, List, Optional, Tuple

WIDTH, MELS, FRAMES = 16, 80, 3000


class Adapter:
    native_name = "_ext"
    computes = False

    def __init__(self, package: Any) -> None:
        self.package = package
        importlib.import_module("ctranslate2._ext")  # Its own import hides that this is absent.
        self.numpy: Any = importlib.import_module("numpy")

    @staticmethod
    def own_steps(module: str) -> List[str]:
        return ["model"]

    def version(self) -> str:
        return str(self.package.__version__)

    def why_no_gpu(self) -> Optional[str]:
        return None if self.package.get_cuda_device_count() else "get_cuda_device_count() is 0"

    def device_names(self) -> List[str]:
        return [f"cuda:{index}" for index in range(self.package.get_cuda_device_count())]

    def fill(self, layer: Any, generator: Any) -> None:
        """Gives each part of a Whisper its weights. Attention adds nothing, as its values are 0."""
        zeros, ones = self.numpy.zeros, self.numpy.ones
        for block in (layer.self_attention, layer.ffn, getattr(layer, "attention", None)):
            if block is not None:
                block.layer_norm.gamma = ones(WIDTH, "float32")
                block.layer_norm.beta = zeros(WIDTH, "float32")
        for block, rows in (
            (layer.self_attention, (3, 1)),
            (getattr(layer, "attention", None), (1, 2, 1)),
        ):
            for linear, count in zip(block.linear if block else [], rows):
                linear.weight = zeros((count * WIDTH, WIDTH), "float32")
        layer.ffn.linear_0.weight = generator(WIDTH, WIDTH)
        layer.ffn.linear_1.weight = generator(WIDTH, WIDTH)

    def save_whisper(self, folder: str, generator: Any) -> Any:
        numpy = self.numpy
        spec = self.package.specs.WhisperSpec(1, 2, 1, 2)
        encoder, decoder = spec.encoder, spec.decoder
        encoder.conv1.weight, encoder.conv1.bias = generator(WIDTH, MELS, 3), generator(WIDTH)
        encoder.conv2.weight, encoder.conv2.bias = generator(WIDTH, WIDTH, 3), generator(WIDTH)
        encoder.position_encodings.encodings = numpy.zeros((FRAMES // 2, WIDTH), "float32")
        decoder.embeddings.weight = generator(WIDTH, WIDTH)
        decoder.projection.weight = generator(WIDTH, WIDTH)
        for part in (encoder, decoder):
            part.layer_norm.gamma = numpy.ones(WIDTH, "float32")
            part.layer_norm.beta = numpy.zeros(WIDTH, "float32")
            self.fill(part.layer[0], generator)
        ffn = encoder.layer[0].ffn
        weights = [encoder.conv1.weight, encoder.conv1.bias, encoder.conv2.weight]
        weights += [encoder.conv2.bias, ffn.linear_0.weight, ffn.linear_1.weight]
        spec.register_vocabulary(["<|endoftext|>", *map(str, range(WIDTH - 1))])
        spec.validate()
        spec.optimize()
        os.makedirs(folder)
        spec.save(folder)
        return weights

    def reference(self, features: Any, weights: Any) -> Any:
        numpy = self.numpy
        first, first_bias, second, second_bias, inner, outer = weights
        erf = numpy.vectorize(math.erf)

        def gelu(x: Any) -> Any:
            return x * (1 + erf(x / math.sqrt(2))) / 2

        def convolve(x: Any, kernel: Any, bias: Any) -> Any:
            padded = numpy.pad(x, ((0, 0), (1, 1)))
            taps = (kernel[:, :, tap] @ padded[:, tap : tap + x.shape[1]] for tap in range(3))
            return gelu(sum(taps) + bias[:, None])

        def normed(x: Any) -> Any:
            return (x - x.mean(-1, keepdims=True)) / numpy.sqrt(x.var(-1, keepdims=True) + 1e-5)

        x = convolve(convolve(features, first, first_bias), second, second_bias)[:, ::2].T
        return normed(x + gelu(normed(x) @ inner.T) @ outer.T)

    def model(self, ladder: Any) -> Tuple[str, str]:
        """Whisper's encoder, which convolves and multiplies, with made-up weights."""
        if not ladder.scratch:
            return "skipped", "no model was run: there is no temporary folder"
        if tuple(map(int, self.version().split(".")[:2])) < (3, 21):
            return "skipped", "no model was run: this release is older than 3.21"
        random = self.numpy.random.RandomState(1)

        def generator(*shape: int) -> Any:
            return (0.2 * random.standard_normal(shape)).astype("float32")

        folder = os.path.join(ladder.scratch, "whisper")
        features = generator(1, MELS, FRAMES)
        expected = self.reference(features[0], self.save_whisper(folder, generator))

        def run(gpu: Optional[int]) -> str:
            device = "cpu" if gpu is None else "cuda"
            whisper = self.package.models.Whisper(
                folder, device=device, device_index=gpu or 0, compute_type="float32"
            )
            output = whisper.encode(self.package.StorageView.from_array(features), to_cpu=True)
            place = "cpu" if whisper.device == "cpu" else f"cuda:{gpu}"
            return str(
                ladder.verify(self.numpy.array(output).tolist(), expected.tolist(), place, gpu)
            )

        return "passed", f"a small Whisper encoder {ladder.on_each(ladder.gpus, run)}"
