from django.urls import URLPattern, URLResolver, include, path
from django.views.decorators.http import require_POST
from django.views.generic import RedirectView
from django.views.i18n import set_language

from kb.admin import (
    bases,
    conflicts,
    document_actions,
    documents,
    entities,
    facts,
    log,
    members,
    ontology,
    ontology_files,
    rules,
    signatures,
    suggestions,
    tokens,
    uploads,
    violations,
)
from kb.admin.site import site
from kb.extensions import registered

_in_a_base = [
    path("", bases.overview, name="base"),
    path("settings/", bases.settings, name="settings"),
    path("members/", members.members, name="members"),
    path("documents/", documents.documents, name="documents"),
    path("documents/upload/", uploads.upload, name="upload"),
    path("documents/paste/", uploads.paste, name="paste"),
    path("documents/retry/", document_actions.retry_all, name="retry_all"),
    path("documents/<int:document_id>/", documents.document, name="document"),
    path("documents/<int:document_id>/progress/", documents.progress, name="progress"),
    path("documents/<int:document_id>/originals/<int:version_id>/", documents.original, name="original"),
    path("documents/<int:document_id>/retry/", document_actions.retry, name="retry"),
    path("documents/<int:document_id>/redate/", document_actions.redate, name="redate"),
    path("documents/<int:document_id>/delete/", document_actions.delete, name="delete"),
    path("documents/<int:document_id>/restore/", document_actions.restore, name="restore"),
    path("entities/", entities.entities, name="entities"),
    path("entities/<int:entity_id>/", entities.entity, name="entity"),
    path("entities/<int:entity_id>/merge/", entities.merge, name="merge"),
    path("facts/", facts.facts, name="facts"),
    path("facts/<int:fact_id>/proof/", facts.proof, name="proof"),
    path("facts/<int:fact_id>/confirm/", facts.confirm, name="confirm"),
    path("facts/<int:fact_id>/reject/", facts.reject, name="reject"),
    path("facts/<int:fact_id>/correct/", facts.correct, name="correct"),
    path("conflicts/", conflicts.conflicts, name="conflicts"),
    path("conflicts/<int:conflict_id>/<slug:kind>/", conflicts.settle, name="settle"),
    path("violations/", violations.violations, name="violations"),
    path("phrases/", signatures.signatures, name="signatures"),
    path("phrases/retry/", signatures.retry, name="retry_alignment"),
    path("phrases/<int:signature_id>/bind/", signatures.bind, name="bind"),
    path("phrases/<int:signature_id>/imply/", rules.imply, name="imply"),
    path("rules/", rules.rules, name="rules"),
    path("rules/proposed/<int:proposal_id>/", rules.answer, name="answer_rule"),
    path("rules/<int:rule_id>/", rules.glosses, name="glosses"),
    path("rules/<int:rule_id>/gloss/", rules.gloss, name="gloss"),
    path("suggestions/", suggestions.suggestions, name="suggestions"),
    path("suggestions/answer/", suggestions.answer, name="answer_suggestion"),
    path("suggestions/preview/", suggestions.preview, name="preview_suggestion"),
    path("log/", log.log, name="log"),
    path("log/<int:action_id>/revert/", log.revert, name="revert"),
    path("ontology/", ontology.ontology, name="ontology"),
    path("ontology/import/", ontology_files.import_file, name="import_ontology"),
    path("ontology/export/", ontology_files.export_file, name="export_ontology"),
    path("ontology/classes/new/", ontology.edit_class, name="new_class"),
    path("ontology/classes/<str:key>/edit/", ontology.edit_class, name="edit_class"),
    path("ontology/properties/new/", ontology.edit_property, name="new_property"),
    path("ontology/properties/<str:key>/edit/", ontology.edit_property, name="edit_property"),
    *(page for pages in registered("pages") for page in pages),
]

_pages: list[URLPattern | URLResolver] = [
    path("", bases.index, name="index"),
    path("bases/new/", bases.create, name="new_base"),
    path("bases/<int:base_id>/", include(_in_a_base)),
    path("language/", require_POST(set_language), name="language"),
    path("tokens/", tokens.tokens, name="tokens"),
    path("tokens/<int:token_id>/revoke/", tokens.revoke, name="revoke_token"),
    *site.get_urls(),
]

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index"), name="home"),
    path("admin/", include((_pages, "admin"))),
]
