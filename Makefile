PYTHON ?= python3
REPORT ?= build/gpu-check.md
comma := ,
# CuPy and NVRTC need no GPU to check the kernels, but they have no wheels for macOS.
CUDA_EXTRA := $(if $(filter Linux,$(shell uname)),$(comma)cuda13)
EXTENSION := setup.py $(wildcard kernels/*.cu* kernels/cpu/* kernels/extension/*)

.PHONY: demo test lint benchmark smoke gpu-check clean

demo: .venv-demo/installed
	.venv-demo/bin/python -m gpuseg demo

test: .venv/installed
	.venv/bin/pytest --numprocesses auto

lint: .venv/installed
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache

benchmark: .venv/installed
	.venv/bin/pip install --quiet --group benchmark
	.venv/bin/python -m benchmarks.report

smoke: .venv/installed
	.venv/bin/pytest benchmarks --quick --quiet --benchmark-disable
	.venv/bin/python -m benchmarks.report --quick
	.venv/bin/python -m benchmarks.series --quick
	.venv/bin/python -m benchmarks.ablation --scenes 1 --only search
	$(if $(filter Linux,$(shell uname)),.venv/bin/python -m benchmarks.chunked --quick)
	$(if $(filter Linux,$(shell uname)),.venv/bin/python -m benchmarks.gpu_check --emulated)

# It installs nothing, so that it runs without a network, in a Python that has CuPy.
gpu-check:
	$(PYTHON) -m benchmarks.gpu_check --output $(REPORT)

.venv-demo/installed: pyproject.toml $(EXTENSION)
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet --editable .
	touch $@

.venv/installed: pyproject.toml $(EXTENSION)
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet "pip>=25.1"
	.venv/bin/pip install --quiet --editable ".[plot,medical,dask,hdf5,itk$(CUDA_EXTRA)]" --group test --group lint
	touch $@

clean:
	rm -rf .venv .venv-demo build demo
