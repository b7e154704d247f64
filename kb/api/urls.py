from django.http import HttpRequest, JsonResponse
from django.urls import path, re_path
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from kb.api import (
    actions,
    alignment,
    bases,
    changes,
    chat,
    documents,
    exports,
    facts,
    mcp,
    ontology_files,
    pending,
    queues,
    search,
)
from kb.extensions import registered


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    detail = "There is no such route. Routes have no trailing slash, and /api/docs lists them."
    return JsonResponse({"detail": detail}, status=404)


_ROUTES = {
    # Routes are tried in order, and this is the commonest.
    "facts": ("kbs/<int:kb>/facts", facts.Facts),
    "bases": ("kbs", bases.Bases),
    "base": ("kbs/<int:kb>", bases.OneBase),
    "status": ("kbs/<int:kb>/status", bases.BaseStatus),
    "members": ("kbs/<int:kb>/members", bases.Members),
    "ontology": ("kbs/<int:kb>/ontology", actions.BaseOntology),
    "import-ontology": ("kbs/<int:kb>/ontology/import", ontology_files.Import),
    "export-ontology": ("kbs/<int:kb>/ontology/export", ontology_files.Export),
    "documents": ("kbs/<int:kb>/documents", documents.Documents),
    "document": ("kbs/<int:kb>/documents/<int:id>", documents.OneDocument),
    "retry": ("kbs/<int:kb>/documents/<int:id>/retry", documents.Retry),
    "purge": ("kbs/<int:kb>/documents/<int:id>/purge", documents.Purge),
    "text": ("kbs/<int:kb>/documents/<int:id>/text", documents.Text),
    "original": ("kbs/<int:kb>/documents/<int:id>/original", documents.Original),
    "statements": ("kbs/<int:kb>/documents/<int:id>/statements", documents.Statements),
    "drops": ("kbs/<int:kb>/documents/<int:id>/drops", documents.Drops),
    "entities": ("kbs/<int:kb>/entities", facts.Entities),
    "search": ("kbs/<int:kb>/search", search.Search),
    "evidence": ("kbs/<int:kb>/facts/<int:id>/evidence", facts.FactEvidence),
    "proof": ("kbs/<int:kb>/facts/<int:id>/proof", facts.FactProof),
    "violations": ("kbs/<int:kb>/violations", facts.Violations),
    "flagged": ("kbs/<int:kb>/violations/flagged", facts.Flagged),
    "export": ("kbs/<int:kb>/export", exports.Export),
    "feed": ("kbs/<int:kb>/feed", exports.Feed),
    "changes": ("kbs/<int:kb>/changes", changes.Changes),
    "coming-up": ("kbs/<int:kb>/coming-up", changes.ComingUp),
    "chat": ("kbs/<int:kb>/chat", chat.Chat),
    "conflicts": ("kbs/<int:kb>/conflicts", facts.Conflicts),
    "signatures": ("kbs/<int:kb>/signatures", alignment.Signatures),
    "alignment": ("kbs/<int:kb>/alignment", alignment.Job),
    "retry-alignment": ("kbs/<int:kb>/alignment/retry", alignment.Retry),
    "rules": ("kbs/<int:kb>/rules", alignment.Rules),
    "glosses": ("kbs/<int:kb>/rules/<int:id>/glosses", alignment.Glosses),
    "proposed-rules": ("kbs/<int:kb>/rules/proposed", alignment.Proposals),
    "proposed-rule": ("kbs/<int:kb>/rules/proposed/<int:id>", alignment.OneProposal),
    "suggestions": ("kbs/<int:kb>/suggestions", alignment.Suggestions),
    "queues": ("kbs/<int:kb>/queues", queues.Queues),
    "queue": ("kbs/<int:kb>/queues/<slug:name>", queues.Items),
    "queue-item": ("kbs/<int:kb>/queues/<slug:name>/<int:id>", queues.OneItem),
    "actions": ("kbs/<int:kb>/actions", actions.Actions),
    "revert": ("kbs/<int:kb>/actions/<int:id>/revert", actions.Revert),
    "pending": ("kbs/<int:kb>/review/pending", pending.PendingFacts),
    "one-pending": ("kbs/<int:kb>/review/pending/<int:id>", pending.OnePending),
    "mcp": ("kbs/<int:kb>/mcp", mcp.Mcp),
    "tokens": ("tokens", bases.Tokens),
    "token": ("tokens/<int:id>", bases.OneToken),
}
for routes in registered("routes"):
    _ROUTES |= routes

urlpatterns = [
    *(path(f"api/{route}", view.as_view(), name=f"api-{name}") for name, (route, view) in _ROUTES.items()),
    path("api/schema", SpectacularJSONAPIView.as_view(), name="api-schema"),
    path("api/docs", SpectacularSwaggerSplitView.as_view(url_name="api-schema"), name="api-docs"),
    re_path(r"^api/", no_such_route, name="api-unknown"),
]
