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
        register("after_write", "kb.review.undoing.follow_revert")
        register("queues", *(f"kb.review.queues.{queue}" for queue in _QUEUES))
        register("jobs", "kb.review.queues.suggestions.surveying")
        register("after_write", "kb.documents.standing.record_current_version")
        register("jobs", "kb.ask.search.jobs.indexing", "kb.ask.search.jobs.embedding")
        register("jobs", "kb.alignment.job.alignment")
        register("jobs", "kb.purge.files.removing_files")
