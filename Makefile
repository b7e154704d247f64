# Needs only Python 3.11+ and make. If uv is not installed, it is fetched into .uv/.
PYTHON ?= python3
PORT ?= 8000
FETCHED_UV := $(if $(shell command -v uv),,.uv/bin/uv)
UV := $(or $(FETCHED_UV),uv)

.PHONY: help demo serve test lint messages wheel release-backup install install-dev

help:
	@echo "make demo        run Factledger with a sample base (PORT=$(PORT))"
	@echo "make serve       run Factledger"
	@echo "make install     only install it, as .venv/bin/factledger"
	@echo "make test        run the tests"
	@echo "make lint        check style, types, layers, migrations and the lock file"
	@echo "make messages    update and compile the translations (needs GNU gettext)"
	@echo "make wheel       build dist/factledger-*.whl"
	@echo "make release-backup   keep a backup of this release in tests/releases/, for later ones to open"

demo serve: install
	@.venv/bin/factledger $@ --port $(PORT)

test: install-dev
	.venv/bin/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: install-dev
	$(UV) lock --check
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports
	home=$$(mktemp -d) && trap 'rm -rf "$$home"' EXIT && \
		FACTLEDGER_HOME=$$home DATABASE_URL= REDIS_URL= .venv/bin/factledger makemigrations --check --dry-run

messages: install-dev
	.venv/bin/python -m django makemessages --all --no-location --no-obsolete --no-wrap --ignore tests --ignore bench
	for po in locale/*/LC_MESSAGES/django.po; do msgfmt --check --output-file $${po%.po}.mo $$po || exit; done

wheel: $(FETCHED_UV)
	rm -rf dist
	$(UV) build

release-backup: install-dev
	.venv/bin/python -m pytest --quiet tests/releases/record.py

install: $(FETCHED_UV)
	$(UV) sync --frozen --inexact --compile-bytecode --no-dev

install-dev: $(FETCHED_UV)
	$(UV) sync --frozen --inexact --compile-bytecode

.uv/bin/uv:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Factledger needs Python 3.11 or later. Name one with PYTHON=.")'
	PIP_ROOT_USER_ACTION=ignore $(PYTHON) scripts/get_uv.py .uv
