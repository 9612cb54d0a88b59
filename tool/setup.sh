# shellcheck shell=bash
# Installs what cuport needs and builds it. tool/run, test/run and .ci/run source this file.
#
# CUPORT_BUILD_DIR names the build directory, and CMAKE_BUILD_PARALLEL_LEVEL limits its jobs.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "${CUPORT_BUILD_DIR:-$root/build}")
# What Debian does not have is installed here, from conda-forge.
tools=$root/build-tools
PATH=$PATH:/usr/local/cuda/bin:$tools/cuda/bin:$tools/ruff/bin

say() { printf '== %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null; }
die() {
  say "$@"
  exit 1
}

install_debian_packages() {
  if ! have dpkg-query; then
    say "This is not Debian. Assuming that the equivalents of these are installed: $*"
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    have sudo || die "Install these packages as root, then run this again: ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get -qq update >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --no-install-recommends "${missing[@]}" >&2
}

# install_from_conda PROGRAM DIRECTORY PACKAGE...: fails if PROGRAM is still missing afterwards.
install_from_conda() {
  local program=$1 prefix=$tools/$2
  shift 2
  have "$program" && return
  have micromamba || return
  say "Installing from conda-forge into $prefix: $*"
  micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@" >&2
}

install_build_tools() {
  install_debian_packages g++ cmake ninja-build ccache lld-22 clang-22 llvm-22-dev libclang-22-dev \
    libclang-cpp22-dev libisl-dev libgmp-dev
  install_from_conda nvcc cuda cuda-version=13.0 cuda-nvcc-impl cuda-cudart-static cuda-cccl \
    cuda-nvtx-dev ||
    say "No nvcc, so only the emulation is built. For the GPU, install CUDA 13 or micromamba."
}

build_targets() {
  local log=$build/configure.log
  mkdir -p "$build"
  # Configuring takes a second, and picks up whatever has been installed since the last time.
  cmake -S "$root" -B "$build" -G Ninja >"$log" || die "CMake failed; its output is in $log"
  say "Building in $build"
  cmake --build "$build" --target "$@" >&2
}

have_gpu() { have nvcc && [[ $(nvidia-smi -L 2>/dev/null) == GPU* ]]; }
