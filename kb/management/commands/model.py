from typing import Any

from django.core.management.base import BaseCommand


class Command(BaseCommand):
    help = "Ask the configured model one question. Fetch the local model first if it is the one needed."

    def handle(self, *args: Any, **options: Any) -> None:
        from kb.llm.checking import ask_if_ready
        from kb.llm.client import Model

        model = Model()
        ask_if_ready(model)
        self.stdout.write(f"{model.name} answers, {'on this machine' if model.is_local else 'at its endpoint'}.")
