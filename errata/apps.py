from django.apps import AppConfig

from kb.extensions import register


class ErrataConfig(AppConfig):
    name = "errata"

    def ready(self) -> None:
        register("jobs", "errata.job.errata")
        register("queues", "errata.queue.Held", "errata.queue.Applied")
        register("routes", "errata.api.ROUTES")
        register("pages", "errata.pages.PAGES")
        register("document_parts", "errata.pages.document_part")
        register("overview_panels", "errata.pages.overview_panel")
        register("wordings", "errata.remarks.WORDINGS")
        register("upheld", "errata.verdicts.upheld")
        register("purgers", "errata.purging.purge_verdicts")
