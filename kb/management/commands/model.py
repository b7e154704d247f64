from typing import Any

from django.core.management.base import BaseCommand


class Command(BaseCommand):
    help = "Asks the configured model one question. Fetches the local model first if it is the one needed."

    def handle(self, *args: Any, **options: Any) -> None:
        from kb.llm.client import Model

        model = Model()
        schema = {"type": "object", "properties": {"ready": {"type": "boolean"}}, "required": ["ready"]}
        model.structured("check", [{"role": "user", "content": 'Answer with the JSON {"ready": true}.'}], schema, 32)
        self.stdout.write(f"{model.name} answers, {'on this machine' if model.is_local else 'at its endpoint'}.")
