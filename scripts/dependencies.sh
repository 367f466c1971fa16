# shellcheck shell=bash
# Installs what the other scripts need. They source it from the project's root.
#
# FMT_TOOLCHAIN=debian or FMT_TOOLCHAIN=conda overrides the choice of where
# LLVM and MLIR come from.

deps=$PWD/.deps
venv=$deps/venv

die() {
  echo "error: $*" >&2
  exit 1
}

# Prints the packages that a toolchain has for building, testing, testing
# pages in a browser, linting, or making the wheel and testing it.
packages() {
  case $1-$2 in
  debian-build)
    echo libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools clang-22 lld-22 \
      libzip-dev zlib1g-dev libzstd-dev ccache cmake ninja-build
    ;;
  debian-test) echo libmpfr-dev libgtest-dev libgmock-dev python3-venv ;;
  debian-wheel) echo dpkg-dev python3-venv ;;
  debian-root) echo debootstrap ;;
  debian-browser) echo chromium ;;
  debian-lint) echo clang-tidy-22 libclang-22-dev clang-format-22 shellcheck git ;;
  conda-build)
    echo mlir=22 llvmdev=22 llvm-tools=22 clangxx=22 lld=22 libzip zlib zstd \
      ccache cmake ninja
    ;;
  conda-test) echo mpfr gtest gmock lit=22 python=3.12 ;;
  conda-lint) echo clang-tools=22 clangdev=22 clang-format=22 shellcheck git ;;
  esac
}

is_installed() {
  case $toolchain in
  debian) [[ $(dpkg-query -Wf '${db:Status-Status}' "$1" 2>/dev/null) == installed ]] ;;
  conda) compgen -G "$deps/conda/conda-meta/${1%=*}-[0-9]*.json" >/dev/null ;;
  esac
}

apt_get() {
  local sudo=()
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@"
}

# A broken third-party source fails the update but leaves Debian's list usable.
update_apt() {
  [[ ${apt_is_updated:-} ]] || apt_get update || true
  apt_is_updated=yes
}

debian_has_mlir() {
  command -v apt-get >/dev/null || return 1
  toolchain=debian is_installed libmlir-22-dev && return 0
  ((EUID == 0)) || command -v sudo >/dev/null || return 1
  update_apt
  apt-get --simulate install libmlir-22-dev >/dev/null 2>&1
}

install_debian() {
  echo "Installing with apt-get: $*"
  update_apt
  apt_get install -y --no-install-recommends "$@"
}

find_conda() { type -P micromamba mamba conda | head -n 1 || true; }

# conda_forge create|install PREFIX PACKAGE...
conda_forge() {
  # With --quiet, micromamba would hide its errors too.
  "$(find_conda)" "$1" --yes --prefix "$2" --override-channels --channel conda-forge \
    "${@:3}" >/dev/null || die "cannot install from conda-forge, for the reason above."
}

install_conda() {
  local action=create
  [[ $(find_conda) ]] || die "apt-get cannot install MLIR 22 here. Install micromamba, mamba" \
    "or conda and run this again, to take it from conda-forge."
  [[ -d $deps/conda/conda-meta ]] && action=install
  echo "Installing from conda-forge into $deps/conda: $*"
  conda_forge "$action" "$deps/conda" "$@"
}

# install_packages build|test|browser|lint|wheel|root...
# Also puts the toolchain on the PATH, and sets $llvm to its prefix.
install_packages() {
  local purpose package missing=()
  toolchain=${FMT_TOOLCHAIN:-}
  if [[ ! $toolchain ]]; then
    if [[ ! -d $deps/conda/conda-meta ]] && debian_has_mlir; then
      toolchain=debian
    else
      toolchain=conda
    fi
  fi
  case $toolchain in
  debian) llvm=/usr/lib/llvm-22 python=/usr/bin/python3 ;;
  conda) llvm=$deps/conda python=$deps/conda/bin/python3 ;;
  *) die "FMT_TOOLCHAIN is '$toolchain'; expected debian or conda." ;;
  esac

  for purpose; do
    for package in $(packages "$toolchain" "$purpose"); do
      is_installed "$package" || missing+=("$package")
    done
  done
  ((${#missing[@]} == 0)) || "install_$toolchain" "${missing[@]}"
  PATH=$llvm/bin:$PATH
}

# install_python_packages test|lint|bench|wheel, after install_packages test or wheel.
install_python_packages() {
  local wanted=scripts/requirements-$1.txt installed=$venv/requirements-$1.txt
  cmp --silent "$wanted" "$installed" && return 0
  echo "Installing with pip into $venv: $(xargs <"$wanted")"
  [[ -x $venv/bin/pip ]] || "$python" -m venv "$venv"
  "$venv/bin/python" -m pip install --quiet --no-compile --disable-pip-version-check -r "$wanted"
  cp "$wanted" "$installed"
}

# Gives the tests of the PyTorch backend an environment of their own. PyPI's
# torch is a CUDA build of several GB, so this takes conda-forge's or none.
install_torch() {
  local prefix=$deps/torch wanted=scripts/requirements-torch.txt
  [[ ${FMT_TORCH_PYTHON:-} ]] && return 0
  cmp --silent "$wanted" "$prefix/requirements.txt" && return 0
  if [[ ! $(find_conda) ]]; then
    echo "Skipping the PyTorch tests: install micromamba, mamba or conda, or" \
      "set FMT_TORCH_PYTHON to a Python that has PyTorch and $wanted."
    return 0
  fi
  echo "Installing into $prefix: PyTorch from conda-forge, and with pip $(xargs <"$wanted")"
  rm -rf "$prefix"
  conda_forge create "$prefix" python=3.11 pip pytorch-cpu=2.13 'torchvision=*=cpu*'
  "$prefix/bin/python" -m pip install --quiet --no-compile --disable-pip-version-check -r "$wanted"
  cp "$wanted" "$prefix/requirements.txt"
}

# Other projects' reference implementations, in a folder for PYTHONPATH.
# Their dependencies would bring CUDA, and the parts that run need only PyTorch.
install_references() {
  local references=$deps/references torch_python=${FMT_TORCH_PYTHON:-$deps/torch/bin/python}
  local wanted=scripts/requirements-references.txt
  command -v "$torch_python" >/dev/null || die "the references need PyTorch."
  cmp --silent "$wanted" "$references/requirements.txt" && return 0
  echo "Installing with pip into $references: $(xargs <"$wanted")"
  rm -rf "$references"
  "$torch_python" -m pip install --quiet --no-compile --disable-pip-version-check \
    --no-deps --target "$references" -r "$wanted"
  cp "$wanted" "$references/requirements.txt"
}
