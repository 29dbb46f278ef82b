# shellcheck shell=bash
# What ./dev installs. Downloads are kept in one cache that checkouts share.
export GPUVET_CACHE=${GPUVET_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gpuvet}
python_tools=$GPUVET_CACHE/python-tools
packaging_tools=$GPUVET_CACHE/packaging-tools

say() { echo "dev: $*" >&2; }

has_apt() { command -v apt-get >/dev/null; }

need_packages() {
  local package missing=() as_root=()
  if ! has_apt; then
    say "no apt-get here; assuming the equivalents of: $*"
    return
  fi
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2 || say "some package lists could not be refreshed"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Debian builds these libraries for Linux only, and gpuvet links them statically for two systems.
# apt runs with its own lists, so the system's stay as they are.
need_dependency_sources() {
  local sources=$GPUVET_CACHE/sources missing=() work package
  for package in fmtlib benchmark utf8proc mbedtls minizip; do
    [[ -d $sources/$package ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "fetching the sources of ${missing[*]} into $sources"
  mkdir -p "$sources/include"
  # The cross-compiler must see these headers, and not glibc's beside them.
  ln -sfn /usr/include/{CLI,nlohmann,kainjow} "$sources/include/"
  work=$(mktemp -d "$GPUVET_CACHE/sources.XXXXXX")
  mkdir -p "$work/apt/partial"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/apt.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$work/apt" -o "Dir::Cache=$work/apt" -o "APT::Sandbox::User=$(id -un)")
  # shellcheck disable=SC2016 # apt expands these.
  apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
    'Created-By: Packages' | grep -E ' (main|universe)$' | sort -u >"$work/apt.list"
  "${apt[@]}" update >/dev/null 2>&1 || true # Third-party archives often carry no sources.
  for package in "${missing[@]}"; do
    (cd "$work" && "${apt[@]}" source "$package" >/dev/null && mv "$package"-*/ "$sources/$package")
  done
  rm -rf "$work"
}

# CMake options, one a line. Without apt, CMake finds or fetches the dependencies by itself.
dependency_options() {
  has_apt || return 0
  local sources=$GPUVET_CACHE/sources
  printf '%s\n' \
    "-DFETCHCONTENT_SOURCE_DIR_FMT=$sources/fmtlib" \
    "-DFETCHCONTENT_SOURCE_DIR_BENCHMARK=$sources/benchmark" \
    "-DFETCHCONTENT_SOURCE_DIR_UTF8PROC=$sources/utf8proc" \
    "-DFETCHCONTENT_SOURCE_DIR_MBEDTLS=$sources/mbedtls" \
    "-DFETCHCONTENT_SOURCE_DIR_MINIZIP=$sources/minizip" \
    "-DZLIB_USE_STATIC_LIBS=ON" \
    "-DFETCHCONTENT_SOURCE_DIR_GOOGLETEST=/usr/src/googletest" \
    "-DGPUVET_cli11_INCLUDE_DIR=$sources/include" \
    "-DGPUVET_json_INCLUDE_DIR=$sources/include" \
    "-DGPUVET_mustache_INCLUDE_DIR=$sources/include/kainjow"
}

need_build_tools() {
  local packages=(g++ cmake ninja-build ccache clang dpkg-dev googletest
    libcli11-dev nlohmann-json3-dev libkainjow-mustache-dev zlib1g-dev)
  [[ $1 == windows ]] && packages+=(g++-mingw-w64-x86-64-posix libz-mingw-w64-dev)
  # clang 14 lacks parts of C++20.
  [[ $1 == sanitize || $1 == fuzz ]] && packages+=(clang-22 libclang-rt-22-dev libsimde-dev)
  need_packages "${packages[@]}"
  if has_apt; then need_dependency_sources; fi
}

# glibc 2.28, and this GCC's C++ runtime as built for it. Prints their folder, or nothing where they
# cannot be had; the binary then needs this machine's glibc.
old_glibc() {
  local gcc folder
  gcc=$(g++ -dumpversion)
  folder=$GPUVET_CACHE/glibc-2.28-gcc-$gcc
  if [[ ! -f $folder/.complete ]]; then
    command -v micromamba >/dev/null || return 0
    say "installing glibc 2.28 and its C++ runtime into $folder"
    rm -rf "$folder"
    micromamba create -q -y --override-channels -c conda-forge -p "$folder" --no-deps \
      sysroot_linux-64=2.28 {libstdcxx,libgcc}"-devel_linux-64=$gcc" >&2 || return 0
    touch "$folder/.complete"
  fi
  echo "$folder"
}

need_cpu_libraries() { need_packages libdnnl2 libopenblas0-pthread; }

need_venv() {
  local folder=$1
  shift
  [[ $(cat "$folder/.installed" 2>/dev/null) == "$*" ]] && return
  need_packages python3-venv
  say "installing $* into $folder"
  python3 -m venv "$folder"
  "$folder/bin/pip" install -q "$@" >&2
  echo "$*" >"$folder/.installed"
}

need_python_tools() {
  need_venv "$python_tools" pytest==8.3.4 ruff==0.8.4 mypy==1.14.0 playwright==1.49.1
}

need_packaging_tools() { need_venv "$packaging_tools" scikit-build-core==0.10.7 wheel==0.45.1; }

need_linters() {
  # clang-tidy 22 is the first that skips system headers, which makes it several times faster.
  need_packages clang-22 clang-format-22 clang-tidy-22 shellcheck
  need_python_tools
}

# Without the preloader, about one start in ten thousand finds Linux's heap at an address that
# Wine needs, and ends with no output.
need_wine() { need_packages wine wine64 wine64-preloader; }

need_test_tools() {
  need_wine
  need_packages libdnnl-dev libopenblas-pthread-dev libsimde-dev openmpi-bin chromium \
    strace procps python3-dev fish zsh mandoc patchelf libfmt-dev libbenchmark-dev \
    libutf8proc-dev libmbedtls-dev libminizip-dev python3-prometheus-client
}

# NVIDIA's headers, nvcc and ptxas, for tests only: links into a CUDA 13 toolkit where there is one,
# and into NVIDIA's wheels for whatever that lacks.
export GPUVET_CUDA_KIT=$GPUVET_CACHE/cuda-kit
need_cuda_kit() {
  local kit=$GPUVET_CUDA_KIT toolkit=${CUDA_HOME:-/usr/local/cuda} wheels=() file wheel folder
  [[ -f $kit/.complete && -f $kit/include/cuda.h && -x $kit/bin/nvcc ]] && return
  grep -qs 'define CUDA_VERSION 13' "$toolkit/include/cuda.h" || toolkit=$kit/no-toolkit
  while read -r file wheel; do
    [[ -e $toolkit/$file ]] || wheels+=("$wheel")
  done <<'LIST'
include/cuda.h nvidia-cuda-runtime==13.0.96
include/crt nvidia-cuda-crt==13.0.88
include/cccl nvidia-cuda-cccl==13.0.85
include/cublas_v2.h nvidia-cublas==13.1.0.3
include/cudnn.h nvidia-cudnn-cu13==9.19.0.56
include/nvml.h nvidia-nvml-dev==13.0.87
bin/nvcc nvidia-cuda-nvcc==13.0.88
nvvm nvidia-nvvm==13.0.88
LIST
  rm -rf "$kit"
  mkdir -p "$kit/include"
  if ((${#wheels[@]})); then
    need_python_tools
    say "installing ${wheels[*]} into $kit"
    "$python_tools/bin/pip" install -q --no-deps --no-cache-dir --target "$kit/wheels" \
      "${wheels[@]}" >&2
    rm -rf "$kit"/wheels/nvidia/*/lib
  fi
  for folder in "$toolkit" "$kit"/wheels/nvidia/*; do
    for file in "$folder"/include/*; do
      [[ ! -e $file || -e $kit/include/${file##*/} ]] || ln -s "$file" "$kit/include"
    done
    [[ ! -x $folder/bin/nvcc || -e $kit/bin ]] || ln -s "$folder/bin" "$kit/bin"
  done
  touch "$kit/.complete"
}
