"""The large, real environments, and private copies of them to break."""

import os
import subprocess
from pathlib import Path

from environments import conda, layer, venv, wheels

# conda's CUDA libraries serve a PyTorch wheel too, and environments share their files.
FOR_TORCH_WHEELS = [
    *("cuda-version=12.9", "cuda-cudart", "cuda-cupti", "cuda-nvrtc", "cuda-nvtx", "cudnn=9.10"),
    *("libcublas", "libcufft", "libcufile", "libcurand", "libcusolver", "libcusparse"),
    *("cusparselt=0.7.0", "nccl", "pip", "numpy", "einops", "filelock", "fsspec", "jinja2"),
    *("networkx", "sympy", "typing_extensions", "setuptools"),
]

HEALTHY = {
    "conda-torch-1.10": lambda name: conda(name, "pytorch=1.10.0=cuda102py37*", cuda="10.2"),
    "conda-torch-2.5": lambda name: conda(
        name, "pytorch=2.5.1=cuda126_generic_py311*", cuda="12.6"
    ),
    "pip-torch": lambda name: venv(name, "torch", "triton", "numpy"),
    "pip-paddle": lambda name: venv(name, "paddlepaddle-gpu", "setuptools"),
    "conda-torch-2.1": lambda name: conda(
        name, "pytorch=2.1=cpu_generic_py311*", "torchvision", "numpy<2", "setuptools<80", "pip"
    ),
    "conda-deepspeed": lambda name: conda(
        name,
        *("pytorch=2.3.1=cpu_generic_py312*", "pytorch_scatter", "pytorch_cluster", "numpy<2"),
        *("setuptools<80", "pip", "psutil", "pydantic", "tqdm", "packaging", "libaio", "ninja"),
        cuda="12.9",
        alone=["deepspeed=0.14.0"],
        wheels=["hjson", "py-cpuinfo"],
    ),
    "conda-pyg": lambda name: conda(
        name,
        *("python=3.11", "pytorch=2.7.1=cpu_generic*", "torchvision", "torchaudio"),
        *("pytorch_scatter", "pytorch_sparse", "pytorch_cluster", "pytorch_spline_conv"),
    ),
    "mixed-mamba": lambda name: conda(
        name,
        *("python=3.10", "huggingface_hub<1", "tokenizers=0.22", "regex", *FOR_TORCH_WHEELS),
        cuda="12.9",
        alone=["mamba-ssm=2.2.5=*_2", "causal-conv1d=1.5.4"],
        wheels=[
            *("torch==2.7.1", "triton==3.3.1", "torchaudio==2.7.1", "xformers==0.0.31.post1"),
            *("transformers==4.57.6", "safetensors"),
        ],
    ),
    "mixed-flash-attn": lambda name: conda(
        name,
        *("python=3.11", *FOR_TORCH_WHEELS),
        cuda="13.0",
        alone=["flash-attn=2.8.3"],
        wheels=["torch==2.10.0", "nvidia-nvshmem-cu12==3.4.5", "nvidia-cuda-runtime==13.0.*"],
    ),
    "pip-torch-extras": lambda name: layer(
        name, installed("pip-torch"), "torchvision", "torchaudio", "bitsandbytes", "deepspeed"
    ),
    "pip-jax-onnx-cupy": lambda name: layer(
        name, installed("pip-torch"), "jax", "onnxruntime-gpu", "cupy-cuda13x"
    ),
    "pip-tensorflow": lambda name: venv(name, "tensorflow"),
    "pip-whisper": lambda name: venv(
        name, "faster-whisper", "ctranslate2==4.5.0", "setuptools<81", "xgboost"
    ),
    "conda-llama": lambda name: conda(name, "python=3.11", "llama-cpp-python", "llama.cpp=*=cpu*"),
    "pip-vllm": lambda name: venv(name, "vllm", "scipy", "pandas", "scikit-learn", "matplotlib"),
}


def installed(name: str) -> Path:
    return HEALTHY[name](name)


def ffmpeg_libraries():
    return conda("ffmpeg", "ffmpeg=7=lgpl*") / "lib"


def cublas_11():
    return wheels("cublas-11", "nvidia-cublas-cu11==11.10.3.66") / "nvidia/cublas"


def linked_copy(name, folder):
    """A copy made of hard links. Replace its files; never write into them."""
    subprocess.run(["cp", "-al", installed(name), folder], check=True)
    return folder


def truncate(path):
    real = os.path.realpath(path)
    with open(real, "rb") as file:
        head = file.read(min(os.path.getsize(real) // 3, 1 << 20))
    os.unlink(real)
    with open(real, "wb") as file:
        file.write(head)
