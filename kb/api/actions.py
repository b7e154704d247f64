"""Changing a base: actions, reverts and the ontology."""

from typing import Any

from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from kb.api.docs import documented, one, page_of
from kb.api.endpoint import BaseEndpoint, Paged
from kb.inputs import Input, parse
from kb.ledger.actions import Preview, act, preview, preview_declaration, requests
from kb.ledger.declarations import Declaration, declare
from kb.ledger.queries import spell_instant
from kb.models import Action, Role
from kb.ontology.schema import Class, Property
from kb.ontology.store import ontology_of


class Previewable(Input):
    preview: bool = Field(False, description="Answer with the facts that would change, and store nothing.")


class Created(BaseModel):
    id: int


class Acted(BaseModel):
    action: int


class ActionView(Created):
    kind: str
    at: str = Field(description="A valid `as_of`, just after the action.")
    user: str | None
    agent: str | None
    summary: str
    why: str
    document: int | None
    reverts: int | None
    reverted: bool


class OntologyView(BaseModel):
    classes: list[Class]
    properties: list[Property]


def describe_action(action: Action) -> dict[str, Any]:
    return {
        "id": action.id,
        "kind": action.kind,
        "at": spell_instant(action.at),
        "user": action.user.username if action.user else None,
        "agent": action.agent or None,
        "summary": action.summary,
        "why": action.why,
        "document": action.document_id,
        "reverts": action.reverts_id,
        "reverted": not action.active,
    }


class Acting(BaseEndpoint):
    def perform(self, body: Any) -> Response:
        if self.query(Previewable).preview:
            return Response(preview(self.base, self.actor, body))
        return Response({"id": act(self.base, self.actor, body).id}, 201)


class Actions(Acting):
    roles = {"GET": Role.VIEWER, "POST": Role.EDITOR}

    @documented("list_actions", "actions", {200: page_of(ActionView)}, query=Paged)
    def get(self, request: Request, kb: int) -> Response:
        """The log, newest first."""
        actions = self.base.actions.select_related("user").defer("arguments", "claims", "aliases")
        return self.page(self.query(Paged), actions, lambda found: list(map(describe_action, found)), "-id")

    @documented("act", "actions", {201: Created, 200: one(Preview)}, one(requests.AnyRequest, "AnyAction"), Previewable)
    def post(self, request: Request, kb: int) -> Response:
        return self.perform(request.data)


class Revert(Acting):
    roles = {"POST": Role.EDITOR}

    @documented("revert", "actions", {201: Created, 200: one(Preview)}, requests.Request, Previewable)
    def post(self, request: Request, kb: int, id: int) -> Response:
        """Reverting a change of the ontology needs the admin role."""
        return self.perform({"kind": "revert", "action": id, "why": parse(requests.Request, request.data or {}).why})


class BaseOntology(BaseEndpoint):
    roles = {"GET": Role.VIEWER, "POST": Role.ADMIN}
    max_body_bytes = 20 * 2**20

    @documented("get_ontology", "ontology", {200: OntologyView})
    def get(self, request: Request, kb: int) -> Response:
        ontology = ontology_of(self.base)
        view = OntologyView(classes=list(ontology.classes.values()), properties=list(ontology.properties.values()))
        return Response(view.model_dump())

    @documented("declare", "ontology", {200: one(Acted | Preview, "ActedOrPreview")}, Declaration, Previewable)
    def post(self, request: Request, kb: int) -> Response:
        if self.query(Previewable).preview:
            return Response(preview_declaration(self.base, self.actor, request.data))
        return Response({"action": declare(self.base, self.actor, request.data).id})
