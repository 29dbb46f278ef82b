"""Our kernels and our symbol names against NVIDIA's own tools and libraries."""

import hashlib
import re

import pytest
import sim
from product import ROOT, succeed

SOURCES = ROOT / "kernels/backends/cuda"
BUILT = ROOT / "build/linux/kernels"
KERNELS = {
    "sgemm": ["gpuvet_sgemm_aligned", "gpuvet_sgemm_any"],
    "basic": ["gpuvet_fma", "gpuvet_copy", "gpuvet_fill", "gpuvet_check"],
}
each_module = pytest.mark.parametrize("module", KERNELS)
both_copies = pytest.mark.parametrize("folder", [BUILT, SOURCES], ids=["built", "kept"])

# Data-centre Blackwell needs a few more registers than two blocks to a multiprocessor allow.
SPILLED_BYTES = {75: 0, 80: 0, 86: 0, 89: 0, 90: 0, 100: 32, 120: 0}


def assemble(ptx, architecture, folder):
    ptxas = sim.CUDA_KIT / "bin/ptxas"
    done = succeed(ptxas, "-v", f"-arch=sm_{architecture}", ptx, "-o", folder / "out.cubin")
    for kernel in KERNELS[ptx.stem]:
        assert f"Compiling entry function '{kernel}'" in done.stderr
    return done.stderr


@each_module
@pytest.mark.parametrize("architecture", SPILLED_BYTES)
def test_the_ptx_assembles_and_fits_in_registers(module, architecture, tmp_path):
    assemble(BUILT / f"{module}.ptx", architecture, tmp_path)
    # What is spilled depends on the clang, so this is judged on the PTX that is kept.
    log = assemble(SOURCES / f"{module}.ptx", architecture, tmp_path)
    spilled = max(int(count) for count in re.findall(r"(\d+) bytes spill stores", log))
    assert spilled <= (SPILLED_BYTES[architecture] if module == "sgemm" else 0)


@each_module
@both_copies
def test_the_ptx_suits_old_drivers_and_uses_vectors(module, folder):
    text = (folder / f"{module}.ptx").read_text()
    assert float(re.search(r"^\.version (\S+)", text, re.MULTILINE)[1]) <= 6.3
    assert ".target sm_30" in text
    for instruction in ("ld.global.v4", "st.global.v4", "fma.rn.f32"):
        assert instruction in text
    assert ("ld.shared.v4" in text) == (module == "sgemm")
    assert not re.search(r"ld\.shared\.[fb]32|\.local", text)


@both_copies
def test_a_round_of_the_fma_kernel_has_the_operations_that_are_counted(folder):
    header = (SOURCES / "basic_launch.h").read_text()
    chains = int(re.search(r"fma_chains = (\d+)", header)[1])
    steps = int(re.search(r"fma_round_steps = (\d+)", header)[1])
    assert (folder / "basic.ptx").read_text().count("fma.rn.f32") == chains * steps


@each_module
def test_the_kept_ptx_is_made_from_the_current_source(module):
    sources = b"".join((SOURCES / f"{module}{end}").read_bytes() for end in (".cu", "_launch.h"))
    first_line = (SOURCES / f"{module}.ptx").read_text().splitlines()[0]
    remedy = f"./dev build linux update_{module}_ptx"
    assert hashlib.sha256(sources).hexdigest() in first_line, remedy


@each_module
def test_nvcc_compiles_the_kernels(module, tmp_path):
    options = ["-std=c++17", "--cubin", "-arch=sm_86", "--Werror=all-warnings", f"-I{ROOT}"]
    cubin = tmp_path / "out.cubin"
    succeed(sim.CUDA_KIT / "bin/nvcc", *options, SOURCES / f"{module}.cu", "-o", cubin)
    assert all(kernel.encode() in cubin.read_bytes() for kernel in KERNELS[module])


def test_the_real_driver_and_an_old_toolkit_have_our_symbols():
    for table in ("cuda", "cuda_memory"):
        assert not sim.missing_symbols(table, sim.real_driver())
        assert not sim.missing_symbols(table, sim.toolkit_stub("libcuda.so"))
    assert not sim.missing_symbols("nvml", sim.toolkit_stub("libnvidia-ml.so"))
    assert "nvmlInit_v2" in sim.missing_symbols("nvml", sim.real_driver())
