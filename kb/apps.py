from django.apps import AppConfig


class KbConfig(AppConfig):
    name = "kb"
    verbose_name = "Factledger"
    default_auto_field = "django.db.models.BigAutoField"
