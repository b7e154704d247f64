from django.urls import URLPattern, URLResolver, include, path
from django.views.decorators.http import require_POST
from django.views.generic import RedirectView
from django.views.i18n import set_language

from kb.admin import (
    assertions,
    bases,
    changes,
    document_actions,
    documents,
    entities,
    entity,
    fact,
    facts,
    log,
    members,
    ontology,
    ontology_files,
    overview,
    rules,
    settings,
    signatures,
    tokens,
    upcoming,
    uploads,
)
from kb.admin.review import views as review
from kb.admin.site import site
from kb.extensions import registered

_in_a_base = [
    path("", overview.overview, name="base"),
    path("work/", overview.work, name="work"),
    path("jobs/<slug:job>/retry/", overview.retry_job, name="retry_job"),
    path("settings/", settings.settings, name="settings"),
    path("settings/model/", settings.model_check, name="model_check"),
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
    path("entities/<int:entity_id>/", entity.entity, name="entity"),
    path("entities/<int:entity_id>/merge/", entities.merge, name="merge"),
    path("entities/<int:entity_id>/add/", assertions.add, name="add_fact"),
    path("facts/", facts.facts, name="facts"),
    path("facts/<int:fact_id>/", fact.fact, name="fact"),
    path("facts/<int:fact_id>/revise/", assertions.revise, name="revise"),
    path("facts/<int:fact_id>/confirm/", facts.confirm, name="confirm"),
    path("facts/<int:fact_id>/reject/", facts.reject, name="reject"),
    path("facts/<int:fact_id>/correct/", facts.correct, name="correct"),
    path("review/", review.review, name="review"),
    path("review/answer/", review.answer, name="review_answer"),
    path("review/bulk/", review.bulk, name="review_bulk"),
    path("review/undo/", review.undo, name="review_undo"),
    path("review/outcomes/", review.outcomes, name="review_outcomes"),
    path("phrases/", signatures.signatures, name="signatures"),
    path("phrases/retry/", signatures.retry, name="retry_alignment"),
    path("phrases/<int:signature_id>/bind/", signatures.bind, name="bind"),
    path("phrases/<int:signature_id>/imply/", rules.imply, name="imply"),
    path("rules/", rules.rules, name="rules"),
    path("rules/<int:rule_id>/", rules.glosses, name="glosses"),
    path("rules/<int:rule_id>/gloss/", rules.gloss, name="gloss"),
    path("changes/", changes.changes, name="changes"),
    path("coming-up/", upcoming.upcoming, name="coming_up"),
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
