from django.apps import AppConfig

from kb.extensions import register


class GovernanceConfig(AppConfig):
    name = "governance"

    def ready(self) -> None:
        register("jobs", "governance.duplicates.job.duplicates")
        register("after_regrouping", "governance.duplicates.standing.refresh")
        register("queues", "governance.duplicates.queues.Duplicates", "governance.duplicates.queues.Namesakes")
        register("routes", "governance.duplicates.api.ROUTES")
        register("pages", "governance.duplicates.pages.PAGES")
        register("jobs", "governance.governor.job.govern")
        register("after_write", "governance.governor.backlog.look_again")
        register("queues", "governance.governor.queues.Proposed", "governance.governor.queues.Applied")
        register("after_answer", "governance.governor.queues.answer_proposal")
        register("after_write", "governance.governor.queues.reopen_proposal")
        register("routes", "governance.governor.api.ROUTES")
        register("pages", "governance.panel.PAGES")
        register("overview_panels", "governance.panel.governor_panel")
        register("wordings", "governance.remarks.WORDINGS")
        register("purgers", "governance.purging.purge_duplicates", "governance.purging.purge_decisions")
