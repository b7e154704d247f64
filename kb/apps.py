from django.apps import AppConfig

from kb.extensions import register


class KbConfig(AppConfig):
    name = "kb"
    verbose_name = "Factledger"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        register("after_write", "kb.switches.watch_reverts")
        register("jobs", "kb.alignment.job.alignment")
