"""Messages in the words that packages print, each with the page that should come first."""

OF_JOBS = {
    "cuda-out-of-memory": "RuntimeError: CUDA out of memory. Tried to allocate 2 GiB.",
    "host-out-of-memory": "RuntimeError: DataLoader worker (pid 7) is killed by signal: Killed.",
    "tensors-on-two-devices": "RuntimeError: Expected all tensors to be on the same device, but",
    "device-side-assert": "RuntimeError: CUDA error: device-side assert triggered",
    "illegal-memory-access": "RuntimeError: CUDA error: an illegal memory access was encountered",
    "invalid-device-ordinal": "[rank5]: RuntimeError: CUDA error: invalid device ordinal",
    "cuda-in-forked-child": "RuntimeError: Cannot re-initialize CUDA in forked subprocess.",
    "checkpoint-needs-gpu": "RuntimeError: Attempting to deserialize object on a CUDA device but "
    "torch.cuda.is_available() is False.",
    "shared-memory-short": "RuntimeError: DataLoader worker (pid 7) is killed by signal: Bus error",
    "no-nccl": "RuntimeError: Distributed package doesn't have NCCL built in",
    "unsupported-dtype": "RuntimeError: \"addmm_impl_cpu_\" not implemented for 'Half'",
    "attention-unsupported": "RuntimeError: FlashAttention only supports Ampere GPUs or newer.",
    "static-tls-full": "ImportError: libgomp.so.1: cannot allocate memory in static TLS block",
    "unsupported-wheel": "ERROR: a-1-cp312-win_amd64.whl is not a supported wheel on this platform",
    "no-matching-version": "ERROR: No matching distribution found for torch==2.1.0+cu118",
    "source-build-failed": "ERROR: Failed building wheel for flash-attn",
}

OF_ENVIRONMENTS = [
    ("incompatible-versions", "ModuleNotFoundError: No module named 'triton.ops'"),
    ("incompatible-versions", "ImportError: cannot import name 'cached_download' from 'hub'"),
    ("incompatible-versions", "TypeError: causal_conv1d_fwd(): incompatible function arguments."),
    ("library-not-found", "RuntimeError: Could not load libtorchcodec. Likely causes:"),
    ("symbol-not-found", "无法定位程序输入点 ?a@b 于动态链接库 D:\\Qt\\Qt6Test.dll 上"),
    ("library-damaged", "OSError: /usr/lib/libcuda.so.1: 文件过短"),
    ("compile-tool-missing", "OSError: CUDA_HOME environment variable is not set."),
    ("cpu-build", "but a CUDA-enabled jaxlib is not installed. Falling back to cpu."),
    ("cudnn-older-than-build", "Loaded runtime CuDNN library: 9.1.0 but source was compiled with"),
    ("extension-other-torch", "xFormers can't load C++/CUDA extensions. xFormers was built for:"),
    ("extension-cpu-build", "bitsandbytes was compiled without GPU support."),
    ("twin-packages", "because multiple CuPy packages are installed"),
    ("process-limit", "RuntimeError: can't start new thread"),
]

# A library that is not there, and words of what provides it.
OF_LIBRARIES = [
    (
        "RuntimeError: Library cublas64_12.dll is not found or cannot be loaded",
        "nvidia-cublas-cu12",
    ),
    ("Could not locate cudnn_ops64_9.dll. Please make sure it is in your library path!", "cuDNN 9"),
    ("Unable to load any of {libcudnn_ops.so.9.1, libcudnn_ops.so.9, libcudnn_ops.so}", "cuDNN 9"),
    ("ImportError: libcudart.so.13: cannot open shared object file", "nvidia-cuda-runtime,"),
    (
        "Failed to load library libproviders.so with error: libcublasLt.so.11: cannot open",
        "CUDA 11",
    ),
    ("由于找不到VCRUNTIME140.dll，无法继续执行代码。", "Visual C++"),
    ("ImportError: libGL.so.1: 无法打开共享对象文件: 没有那个文件或目录", "libgl1"),
    ("缺少 cudart64_110.dll", "CUDA 11"),
    ("libavutil.so.59: cannot open shared object file: No such file or directory", "FFmpeg"),
]
