"""Who may do what. A new route or tool fails until it has a line here, and `Scene` a request that succeeds."""

from enum import IntEnum

from kb.models import Scope

Caller = IntEnum("Caller", ["anonymous", "outsider", "viewer", "editor", "admin", "superuser"])
ANYBODY, USER, VIEWER, EDITOR, ADMIN, SUPERUSER = Caller
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


def form(least):
    return {"GET": least, "POST": least}


def any_method(least):
    """Django's own views treat every method alike."""
    return dict.fromkeys(METHODS, least)


LEAST = {
    "healthz": {"GET": ANYBODY},
    "healthz-queue": {"GET": ANYBODY},
    "home": any_method(ANYBODY),
    "api-schema": {"GET": ANYBODY},
    "api-docs": {"GET": ANYBODY},
    "api-unknown": {},
    "api-bases": form(USER),
    "api-tokens": {"GET": USER},
    "api-token": {"DELETE": USER},
    "api-base": {"GET": VIEWER, "PATCH": ADMIN},
    "api-status": {"GET": VIEWER},
    "api-members": form(ADMIN),
    "api-ontology": {"GET": VIEWER, "POST": ADMIN},
    "api-import-ontology": {"POST": ADMIN},
    "api-export-ontology": {"GET": VIEWER},
    "api-documents": {"GET": VIEWER, "POST": EDITOR},
    "api-document": {"GET": VIEWER, "DELETE": EDITOR},
    "api-retry": {"POST": EDITOR},
    "api-text": {"GET": VIEWER},
    "api-original": {"GET": VIEWER},
    "api-statements": {"GET": VIEWER},
    "api-drops": {"GET": VIEWER},
    "api-entities": {"GET": VIEWER},
    "api-search": {"GET": VIEWER},
    "api-facts": {"GET": VIEWER},
    "api-evidence": {"GET": VIEWER},
    "api-proof": {"GET": VIEWER},
    "api-violations": {"GET": VIEWER},
    "api-flagged": {"GET": VIEWER},
    "api-chat": {"POST": VIEWER},
    "admin:chat": form(VIEWER),
    "api-export": {"GET": VIEWER},
    "api-feed": {"GET": VIEWER},
    "api-changes": {"GET": VIEWER},
    "api-coming-up": {"GET": VIEWER},
    "api-errata": {"GET": VIEWER},
    "api-one-erratum": {"POST": EDITOR},
    "api-errata-accounts": {"GET": VIEWER},
    "admin:errata": {"GET": VIEWER},
    "admin:errata_verdicts": {"GET": VIEWER},
    "api-conflicts": {"GET": VIEWER},
    "api-decisions": {"GET": VIEWER},
    "api-decision": {"POST": EDITOR},
    "admin:switch_agent": {"POST": ADMIN},
    "api-duplicates": {"GET": VIEWER},
    "api-namesakes": {"GET": VIEWER},
    "api-actions": {"GET": VIEWER, "POST": EDITOR},
    "api-revert": {"POST": EDITOR},
    "api-pending": {"GET": VIEWER, "POST": EDITOR},
    "api-one-pending": {"POST": EDITOR},
    "api-mcp": {"POST": VIEWER},
    "api-signatures": {"GET": VIEWER},
    "api-alignment": {"GET": VIEWER},
    "api-retry-alignment": {"POST": EDITOR},
    "api-rules": {"GET": VIEWER},
    "api-glosses": {"GET": VIEWER},
    "api-proposed-rules": {"GET": VIEWER},
    "api-proposed-rule": {"POST": EDITOR},
    "api-suggestions": {"GET": VIEWER, "POST": ADMIN},
    "admin:signatures": {"GET": VIEWER},
    "admin:retry_alignment": {"POST": EDITOR},
    "admin:bind": form(EDITOR),
    "admin:imply": form(EDITOR),
    "admin:rules": {"GET": VIEWER},
    "admin:glosses": {"GET": VIEWER},
    "admin:gloss": form(EDITOR),
    "admin:login": form(ANYBODY) | {"PUT": ANYBODY},
    "admin:logout": {"POST": ANYBODY},
    "admin:password_change": form(USER) | {"PUT": USER},
    "admin:password_change_done": {"GET": USER},
    "admin:jsi18n": {"GET": USER},
    "admin:app_list": any_method(USER),
    "admin:auth_user_changelist": any_method(SUPERUSER),
    "admin:auth_user_add": any_method(SUPERUSER),
    "admin:auth_user_change": any_method(SUPERUSER),
    "admin:auth_user_password_change": any_method(SUPERUSER),
    "admin:language": {"POST": ANYBODY},
    "admin:index": {"GET": USER},
    "admin:new_base": form(USER),
    "admin:tokens": form(USER),
    "admin:revoke_token": {"POST": USER},
    "admin:base": {"GET": VIEWER},
    "admin:settings": form(ADMIN),
    "admin:members": form(ADMIN),
    "admin:documents": {"GET": VIEWER},
    "admin:upload": form(EDITOR),
    "admin:paste": form(EDITOR),
    "admin:document": {"GET": VIEWER},
    "admin:progress": {"GET": VIEWER},
    "admin:original": {"GET": VIEWER},
    "admin:retry": {"POST": EDITOR},
    "admin:retry_all": {"POST": EDITOR},
    "admin:redate": form(EDITOR),
    "admin:delete": form(EDITOR),
    "api-purge": {"POST": ADMIN},
    "admin:purge": form(ADMIN),
    "admin:restore": form(EDITOR),
    "admin:entities": {"GET": VIEWER},
    "admin:entity": {"GET": VIEWER},
    "admin:merge": form(EDITOR),
    "admin:split": form(EDITOR),
    "admin:search": {"GET": VIEWER},
    "admin:facts": {"GET": VIEWER},
    "admin:fact": {"GET": VIEWER},
    "admin:add_fact": form(EDITOR),
    "admin:revise": form(EDITOR),
    "admin:changes": {"GET": VIEWER},
    "admin:coming_up": {"GET": VIEWER},
    "admin:work": {"GET": VIEWER},
    "admin:retry_job": {"POST": EDITOR},
    "admin:model_check": form(ADMIN),
    "admin:confirm": form(EDITOR),
    "admin:reject": form(EDITOR),
    "admin:correct": form(EDITOR),
    "admin:review": {"GET": VIEWER},
    "admin:review_answer": {"POST": EDITOR},
    "admin:review_bulk": {"POST": EDITOR},
    "admin:review_undo": {"POST": EDITOR},
    "admin:review_outcomes": {"POST": EDITOR},
    "api-queues": {"GET": VIEWER},
    "api-queue": {"GET": VIEWER, "POST": EDITOR},
    "api-queue-item": {"POST": EDITOR},
    "admin:log": {"GET": VIEWER},
    "admin:revert": form(EDITOR),
    "admin:ontology": {"GET": VIEWER},
    "admin:import_ontology": form(ADMIN),
    "admin:export_ontology": {"GET": VIEWER},
    "admin:new_class": form(ADMIN),
    "admin:edit_class": form(ADMIN),
    "admin:new_property": form(ADMIN),
    "admin:edit_property": form(ADMIN),
}

# Any other write needs a full token, unless a viewer may make it.
AGENT_WRITES = {("api-documents", "POST"), ("api-pending", "POST")}

TOOLS = {
    "find_entity": (VIEWER, Scope.READ),
    "search": (VIEWER, Scope.READ),
    "entity_facts": (VIEWER, Scope.READ),
    "timeline": (VIEWER, Scope.READ),
    "changes": (VIEWER, Scope.READ),
    "explain_fact": (VIEWER, Scope.READ),
    "add_document": (EDITOR, Scope.AGENT),
    "remember": (EDITOR, Scope.AGENT),
}


def least_scope(route, method):
    if method == "GET" or LEAST[route][method] == VIEWER:
        return Scope.READ
    return Scope.AGENT if (route, method) in AGENT_WRITES else Scope.FULL
