"""Real inference engines and frameworks other than PyTorch, healthy and broken."""

import os
import shutil
import subprocess

import pytest
from environments import pip_install
from native_packages import is_silent, modules_in
from product import GPUVET, gpuvet_json, run, variables
from real_environments import ffmpeg_libraries, installed, linked_copy
from stand_ins import only_error

ON_A_GPU = ("--gpu", "RTX 4090", "--driver", "590")


def without_toolkit(script, *arguments):
    """Runs it where this machine's own CUDA cannot stand in for what an environment lacks."""
    toolkit = os.path.realpath("/usr/local/cuda")
    hide = f"[ ! -d {toolkit} ] || mount -t tmpfs none {toolkit}"
    return run("unshare", "-rm", "sh", "-c", f"{hide}\n{script}", *arguments)


def check_bare(folder, *arguments, first=""):
    script = f'{first}\nexec "$0" "$@" --format json'
    return without_toolkit(script, GPUVET, "--python", folder, *arguments)


def commands_of(finding):
    return [step["command"] for step in finding["remedy"] if step["command"]]


def site_of(folder):
    return next(folder.glob("lib/python3*/site-packages"))


def last_step(result, module):
    (framework,) = (one for one in result.record["frameworks"] if one["module"] == module)
    return framework["run"]["steps"][-1]


def test_a_large_healthy_environment_raises_nothing():
    folder = installed("pip-vllm")
    records = [path.read_text() for path in site_of(folder).glob("*.dist-info/RECORD")]
    assert len(records) >= 150 and sum(".so," in record for record in records) >= 40

    for arguments in (ON_A_GPU, ("--static",)):
        result = gpuvet_json("--python", folder, *arguments)
        assert is_silent(result) and {"vllm", "torchcodec"} <= set(modules_in(result))


def test_ctranslate2_without_cuda_is_one_error_and_the_fix_supplies_it(scratch):
    folder = linked_copy("pip-whisper", scratch / "env")

    error = only_error(check_bare(folder, *ON_A_GPU))

    assert error["id"] == "library-not-found" and error["stops"] == ["CTranslate2"]
    install, export = commands_of(error)
    subprocess.run(install, shell=True, env=variables(), check=True)
    assert is_silent(check_bare(folder, *ON_A_GPU, first=export))
    front = next(site_of(folder).glob("ctranslate2.libs/libcudnn*"))
    code = (
        f"import ctypes as c; c.CDLL('{front}').cudnnCreateTensorDescriptor(c.byref(c.c_void_p()))"
    )
    statuses = [
        without_toolkit(f'{first}\n"$0" -c "$1"', folder / "bin/python", code).status
        for first in ("", export)
    ]
    assert statuses[0] != 0 and statuses[1] == 0


def test_faster_whisper_without_a_requirement(scratch):
    folder = linked_copy("pip-whisper", scratch / "env")
    for path in site_of(folder).glob("tokenizers*"):
        shutil.rmtree(path)

    error = only_error(gpuvet_json("--python", folder, "--expect", "cpu"))

    assert error["id"] == "requirement-not-met" and "tokenizers" in error["summary"]
    subprocess.run(commands_of(error)[0], shell=True, env=variables(), check=True)
    assert is_silent(gpuvet_json("--python", folder, "--expect", "cpu"))


def test_torchcodec_decodes_with_ffmpeg_and_names_it_without():
    arguments = ("--python", installed("pip-vllm"), "--import", "torchcodec", "--expect", "cpu")

    healthy = gpuvet_json(*arguments, env={"LD_LIBRARY_PATH": ffmpeg_libraries()})

    assert is_silent(healthy)
    assert last_step(healthy, "torchcodec")["detail"] == "AudioDecoder on cpu, result correct"
    if "libavcodec" in run("/sbin/ldconfig", "-p").stdout:
        pytest.skip("this machine has an FFmpeg of its own")
    error = only_error(gpuvet_json(*arguments))
    assert error["id"] == "library-not-found" and error["fix"].startswith("install FFmpeg")


@pytest.mark.parametrize(
    ("name", "module", "pattern", "package"),
    [
        ("pip-vllm", "vllm", "vllm/_C*.so", "vllm"),
        ("pip-whisper", "ctranslate2", "ctranslate2.libs/libctranslate2*", "ctranslate2"),
        ("pip-tensorflow", "tensorflow", "tensorflow/libtensorflow_cc.so.2", "tensorflow"),
    ],
)
def test_a_removed_library_is_named(scratch, name, module, pattern, package):
    folder = linked_copy(name, scratch / name)
    next(site_of(folder).glob(pattern)).unlink()

    error = only_error(gpuvet_json("--python", folder, "--import", module, "--static"))

    assert f"is missing from the package {package}" in error["summary"]


def test_tensorflow_without_cuda_is_one_error():
    error = only_error(check_bare(installed("pip-tensorflow"), *ON_A_GPU))
    assert "tensorflow[and-cuda]" in error["fix"]


def test_onnxruntime_over_its_gpu_twin(scratch):
    folder = linked_copy("pip-jax-onnx-cupy", scratch / "env")
    arguments = ("--python", folder, "--import", "onnxruntime", *ON_A_GPU)
    assert "twin-packages" not in gpuvet_json(*arguments).stdout
    pip_install(folder, "--no-deps", "onnxruntime")

    error = only_error(gpuvet_json(*arguments))

    assert error["id"] == "twin-packages"
    assert "found: that file is onnxruntime's, by its RECORD" in error["evidence"]


def test_jax_on_an_old_jaxlib_and_its_fix(scratch):
    folder = linked_copy("pip-jax-onnx-cupy", scratch / "env")
    pip_install(folder, "--no-deps", "jaxlib==0.4.38")
    arguments = ("--python", folder, "--import", "jax", "--expect", "cpu")

    error = only_error(gpuvet_json(*arguments))

    assert error["id"] == "requirement-not-met" and "jaxlib" in error["summary"]
    subprocess.run(commands_of(error)[0], shell=True, env=variables(), check=True)
    assert is_silent(gpuvet_json(*arguments))


def test_llama_cpp_multiplies_through_its_own_ggml():
    result = gpuvet_json("--python", installed("conda-llama"))
    assert last_step(result, "llama_cpp")["detail"] == "on cpu, result correct"
