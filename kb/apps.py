from django.apps import AppConfig

from kb.extensions import register

_QUEUES = (
    "conflicts.Conflicts",
    "facts.Doubtful",
    "facts.Stale",
    "pending.PendingFacts",
    "alignment.Phrases",
    "alignment.Rules",
    "suggestions.Suggestions",
    "violations.Contradictions",
    "violations.Misfits",
)


class KbConfig(AppConfig):
    name = "kb"
    verbose_name = "Factledger"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        register("after_write", "kb.switches.watch_reverts")
        register("after_write", "kb.review.answers.follow_revert")
        register("queues", *(f"kb.review.queues.{queue}" for queue in _QUEUES))
        register("jobs", "kb.review.queues.suggestions.surveying")
        register("jobs", "kb.alignment.job.alignment")
