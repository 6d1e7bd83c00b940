# Each target sets up what it needs in .venv. TensorFlow and LiteRT have no build for a later Python.
PYTHON ?= python$(shell cat .python-version)
# tflite-runtime and pupil-detectors have none after this one.
export PYTHON_311 ?= python3.11
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
MODEL ?= irunet-mobile
PORT ?= 8000
INSTALLED := $(VENV)/installed
# Container images often set this. Each process would then compile TensorFlow's source again, which doubles its start.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint install-check precision-check device-check web web-check benchmark weights first-irunet-mobile first-mobilenet-unet

$(INSTALLED): pyproject.toml .python-version
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[dev]"
	touch $@

demo: $(INSTALLED)
	rm -rf build/demo
	$(BIN)/keras-iris render --count 300 --identities 60 --out build/demo/camera
	$(BIN)/keras-iris pipeline export/demo.toml --out build/demo/run
	$(BIN)/keras-iris render --count 12 --seed 5 --out build/demo/eyes
	$(BIN)/keras-iris segment build/demo/eyes/image --model build/demo/run/model.tflite --out build/demo/results

# One thread to a process, as the processes fill the cores and idle threads spin.
test: export OMP_NUM_THREADS = 1
test: export OPENBLAS_NUM_THREADS = 1
test: export TF_NUM_INTRAOP_THREADS = 1
test: $(INSTALLED)
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install-check: $(INSTALLED)
	PYTHON=$(BIN)/python bash .ci/installs

precision-check: $(INSTALLED)
	PYTHON=$(BIN)/python bash .ci/precisions

device-check: $(INSTALLED)
	PYTHON=$(BIN)/python bash android_demo/check/run

web_demo/node_modules: web_demo/package.json
	cd web_demo && npm install --silent --no-audit --no-fund
	touch $@

web: $(INSTALLED) web_demo/node_modules
	$(BIN)/python web_demo/build.py build/web "$(MODEL)"
	$(BIN)/python -m http.server --bind 127.0.0.1 --directory build/web $(PORT)

web-check: $(INSTALLED) web_demo/node_modules
	cd web_demo && npm run --silent lint
	$(BIN)/python -m pytest -rP web_demo/check

# The peers get an environment of their own, so that they never become dependencies.
benchmark:
	$(PYTHON_311) -m venv build/peers
	build/peers/bin/python -m pip install --quiet --requirement benchmarks/requirements.txt
	PYTHONPATH=. build/peers/bin/python benchmarks/peers.py $(DATA)

# Each recipe starts from earlier weights.
first-irunet-mobile: $(INSTALLED)
	$(BIN)/keras-iris train export/irunet-mobile-first.toml --out runs/irunet-mobile-first
	$(BIN)/keras-iris train export/irunet-mobile-second.toml --out runs/irunet-mobile-second

first-mobilenet-unet:
	mkdir -p build/first-weights
	git show 634689f:keras_iris/weights/mobilenet-unet.keras > build/first-weights/mobilenet-unet.keras

weights: $(INSTALLED) first-$(MODEL)
	$(BIN)/keras-iris pipeline export/$(MODEL).toml --out runs/$(MODEL)
	cp runs/$(MODEL)/model.keras keras_iris/weights/$(MODEL).keras
	cp runs/$(MODEL)/model$(if $(filter mobilenet-unet,$(MODEL)),-float16).tflite keras_iris/weights/$(MODEL).tflite
	test $(MODEL) != irunet-mobile || cp runs/$(MODEL)/model-standalone.tflite keras_iris/weights/$(MODEL)-standalone.tflite
	cp runs/$(MODEL)/report.json export/$(MODEL).json
	$(BIN)/python android_demo/store_expected.py
