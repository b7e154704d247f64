from django.contrib.auth.models import User
from django.urls import reverse

from config.management.commands import serve


class Command(serve.Command):
    help = "Run Factledger as `serve` does, with a sample base loaded."

    def prepare(self) -> str:
        from kb.demo import load_demo

        base = load_demo(User.objects.filter(is_superuser=True).earliest("id"))
        return reverse("admin:base", args=[base.id])
