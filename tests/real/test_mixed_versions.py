"""Real packages of versions that do not fit each other. The first error must be the true cause."""

import pytest
from environments import add_alone, pip_install, windows_wheels
from product import gpuvet_json, run
from real_environments import linked_copy
from wine import WindowsPython, link_tree


def wheel(*requirements):
    def change(folder):
        pip_install(folder, "--no-deps", "--no-compile", "--force-reinstall", *requirements)

    return change


def from_conda(spec):
    def change(folder):
        # micromamba appends to this file, which is a link to the cached environment's.
        (folder / "conda-meta/history").unlink()
        (folder / "conda-meta/history").touch()
        add_alone(folder, spec)

    return change


# Environment, change, module, code that fails, finding, words of its summary.
CASES = {
    "torchvision for a newer torch": (
        *("mixed-mamba", wheel("torchvision==0.24.1", "pillow"), "torchvision", ""),
        *("extension-other-torch", "torchvision 0.24.1+cu128 was built for PyTorch 2.9.1"),
    ),
    "torchaudio for an older torch": (
        *("mixed-flash-attn", wheel("torchaudio==2.7.1"), "torchaudio", ""),
        *("extension-other-torch", "was built for PyTorch 2.7.1, not for 2.10.0"),
    ),
    "a wheel beside conda's torch": (
        *("conda-torch-2.5", wheel("torchvision==0.20.1", "pillow"), "torchvision", ""),
        *("extension-other-abi", "the other C++ string ABI"),
    ),
    "torchaudio for a newer torch": (
        *("mixed-mamba", wheel("torchaudio==2.11.0"), "torchaudio", ""),
        *("extension-other-torch", "was built for another PyTorch, not for 2.7.1"),
    ),
    "a CUDA extension on a CPU torch": (
        *("conda-pyg", wheel("torchaudio==2.7.1"), "torchaudio", ""),
        *("extension-other-cuda", "and PyTorch for the CPU only"),
    ),
    "torch_scatter for an older torch": (
        *(
            "mixed-flash-attn",
            from_conda("pytorch_scatter=2.1.2=cpu_py311h10f7524_6"),
            "torch_scatter",
        ),
        *("", "extension-other-torch", "torch_scatter 2.1.2 was built for PyTorch 2.3"),
    ),
    "NumPy 2 under torch 2.1": (
        *("conda-torch-2.1", wheel("numpy==2.0.2"), "torch", "torch.ones(1).numpy()"),
        *("built-for-numpy-1", "PyTorch was built for NumPy 1, and NumPy 2.0.2 is installed"),
    ),
    "NumPy 2 under an old OpenCV": (
        *("pip-torch", wheel("opencv-python-headless==4.8.1.78"), "cv2", ""),
        *("built-for-numpy-1", "was built for NumPy 1"),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_first_error_is_the_cause(scratch, case):
    name, change, module, code, finding, words = CASES[case]
    folder = linked_copy(name, scratch / name)
    change(folder)

    failure = run(folder / "bin/python", "-B", "-c", f"import {module}; {code}")
    result = gpuvet_json("--python", folder, "--import", module)

    first = result.findings("error")[0]
    print(f"\n| {case} | {failure.stderr.splitlines()[-1]} | {first['summary']} |\n{first['fix']}")
    assert failure.status != 0
    assert first["id"] == finding and words in first["summary"]
    if module != "cv2":  # Its own code picks the native module, so only a run shows it.
        static = gpuvet_json("--static", "--python", folder, "--import", module)
        assert static.findings("error")[0]["summary"] == first["summary"]


@pytest.mark.parametrize(
    ("version", "errors"), [("0.19.1", []), ("0.21.0", ["extension-other-torch"])]
)
def test_torchvision_for_windows_is_judged_with_torch_loaded(scratch, version, errors):
    python = WindowsPython(scratch / "python")
    for name, release in {"torch": "2.4.1", "torchvision": version}.items():
        link_tree(windows_wheels(f"{name}-{release}", f"{name}=={release}"), python.site)
    needs = ("typing-extensions==4.12.2", "numpy==1.26.4", "pillow==11.0.0")
    link_tree(windows_wheels("torchvision-needs", *needs), python.site)

    result = gpuvet_json("--python", python.folder, "--import", "torchvision")

    print([finding["evidence"] for finding in result.findings("error")])
    assert result.ids("error") == errors
    assert result.record["frameworks"][1]["native_modules"][0].endswith("_C.pyd")
