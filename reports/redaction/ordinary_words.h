#pragma once

#include <string_view>

// People and machines are often called like something else. Each list is spaced for is_listed.
namespace gpuvet::reports::redaction {

// These also name folders, files and parts of the stack, so only a telling place gives them away.
inline constexpr std::string_view common_terms =
    " admin administrator ai all amd amd64 ampere ada anaconda anaconda3 app apps arch arm azure "
    "base bash bench bin blackwell build builtin cache centos check ci client cloud cluster cmd "
    "code colab compat compiler compute conda conda-forge container core cpu cublas cuda cudart "
    "cudnn cupy data debian deepspeed default demo deploy deps desktop dev device dist dll dnnl "
    "docker driver env envs etc fedora forge gcc geforce gemm git gnu google gpu gpus gpuvet "
    "guest home hopper host include info intel jax jupyter kepler kernel keras lab laptop lib "
    "lib64 library libs linux llvm local localhost login main mamba master maxwell media "
    "micromamba microsoft miniconda miniconda3 miniforge miniforge3 mkl ml mnt model models "
    "module mpi nccl ninja node none null numpy nvcc nvidia nvml omp onednn onnx onnxruntime "
    "openblas opt os owner packages paddle pascal path pc pip proc program project public py "
    "pypi python python3 pytorch quadro root rtx run runner runtime sbin scratch scripts secret "
    "server service share site slurm so src srv stubs sys system system32 targets temp "
    "tensorflow tensorrt tesla test tests tf titan tmp toolkit tools torch train triton turing "
    "ubuntu unknown user username userprofile users usr uuid uv var venv vm volta watch win "
    "windows wine work worker workspace wsl x64 x86 x86_64 ";

// These occur in sentences. As the name of a folder, they are taken for the person.
inline constexpr std::string_view common_words =
    " about add after again also and any are ask bad before best big bit both box broken built "
    "busy but call can card case chain change clock copy count does done down each end error "
    "every fail failed fast fault file files find first fit fix folder for found free from full "
    "good has have heat her here hidden high him his hot how idle import install into its job "
    "key last late least less like limit line link list load loader long low machine make man "
    "many mark max may mean memory min missing more most much must name need needed never new "
    "next not note now off old once one only open order other our out over own package page part "
    "pass passed peak plain power process rate read real red remove report rest result right row "
    "safe same search see set she shell short should size skipped slow small some start state "
    "status step still stop support take than that the their them then there they this thread "
    "time too tool top true try two type under update use used value version very wait want "
    "warning was way well what when where which while who why will with works would wrong yes "
    "yet you your zero ";

}  // namespace gpuvet::reports::redaction
