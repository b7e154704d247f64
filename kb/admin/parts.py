"""Parts of a page that other apps bring, through the hooks "overview_panels" and "document_parts"."""

from typing import Any, NamedTuple

from kb.admin.visits import BaseVisit
from kb.extensions import registered
from kb.models import Document


class Part(NamedTuple):
    """Its template also sees what the page's does, such as `base`, `can_edit` and `csrf_token`."""

    template: str
    context: dict[str, Any]


def overview_panels(visit: BaseVisit) -> list[Part]:
    return [part for panel in registered("overview_panels") if (part := panel(visit))]


def document_parts(visit: BaseVisit, document: Document) -> list[Part]:
    return [part for make in registered("document_parts") if (part := make(visit, document))]
