from importlib import import_module

from django.apps import AppConfig


class RuntimeConfig(AppConfig):
    """Carries the `serve` and `demo` commands, and sets Celery up in every process."""

    name = "config"

    def ready(self) -> None:
        import_module("config.celery")
