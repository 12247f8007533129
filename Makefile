PYTHON ?= python3
BIN := .venv/bin
DEMO := build/demo

.PHONY: install demo test test-gpu

install: .venv/installed .venv/wordnet

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

# nltk downloads WordNet from GitHub. Where that cannot be reached, Debian's package is unpacked into the venv.
.venv/wordnet: | .venv/installed
	$(BIN)/python -c 'from qae.curation.wordnet import reader; reader()' 2>/dev/null || ( \
		cd .venv && { apt-get download wordnet-base || { apt-get update && apt-get download wordnet-base; }; } && \
		dpkg-deb --extract wordnet-base*.deb unpacked && mkdir -p share && \
		cp -RL unpacked/usr/share/wordnet share/ && rm -r unpacked wordnet-base*.deb )
	touch $@

demo: install
	rm -rf $(DEMO) && mkdir -p $(DEMO)
	cd $(DEMO) && export PATH="$(CURDIR)/$(BIN):$$PATH" && set -x && \
		qae types import ../../samples/types.toml --corpus ../../samples/articles && \
		qae types suggest Attack --limit 8 && \
		qae train --types my_types.db && \
		qae extract ../../samples/articles --out events.csv && \
		qae report events.csv --out report.html && \
		qae eval --setting zero-shot
	@echo "The results are in $(DEMO). To curate: cd $(DEMO) && ../../$(BIN)/qae curate ../../samples/articles"

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

test-gpu: install
	$(BIN)/pytest -m gpu
	$(BIN)/python -m benchmarks.speed gpu
