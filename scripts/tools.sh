# Sourced by the scripts that need programs from conda-forge. It needs micromamba.
tools="${DASHGYM_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/dashgym-ci}"

install() { # NAME PACKAGE...
  local prefix="$tools/$1"
  shift
  if [ "$(cat "$prefix/.installed" 2>/dev/null)" != "$*" ]; then
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
    echo "$*" >"$prefix/.installed"
  fi
}

# Also builds the program, and lets Python find both it and the package.
install_python() {
  install python python=3.12 gymnasium=1.2 stable-baselines3=2.7 pytorch-cpu=2.10 ray-core=2.54 safetensors tensorboard \
    onnx=1.20 'onnxruntime=1.24.*=*cpu' ruff=0.16 mypy=1.20 pytest
  export DASHGYM="$tools/dashgym" PYTHONPATH="$PWD/env/python"
  go build -o "$DASHGYM" ./cmd/dashgym
}
