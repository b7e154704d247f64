"""A base with one of everything, and a good request for each route and tool."""

from datetime import date, timedelta
from uuid import uuid4

from django.core.files.uploadedfile import SimpleUploadedFile

from config import pulse
from errata.models import Verdict
from governance.models import Decision
from kb import pending
from kb.ask.answers import store_answer
from kb.ask.search.jobs import embedding
from kb.ask.tools import TOOLS
from kb.documents.intake import add_file, add_text
from kb.inputs import parse
from kb.jobs import job_named
from kb.ledger.actions import act
from kb.ledger.declarations import declare
from kb.ledger.drafts import DocumentDraft, StatementDraft
from kb.ledger.write import Actor
from kb.models import Conflict, Drop, Fact, JobState, ModelCheck, Reading
from kb.ontology.store import ontology_of
from kb.review.queues.suggestions import survey
from tests.fixtures.errata import held_verdict
from tests.fixtures.governor import proposal_to_keep_both
from tests.fixtures.pending import JOINED
from tests.fixtures.phrases import ALIGNMENT_BODIES, phrased, things_to_align


class Scene:
    """`word` goes into every text that a user, a document or a model can supply."""

    def __init__(self, base, user, word=""):
        self.base, self.actor, self.word = base, Actor(user), word
        pulse.note(pulse.BEAT)
        self._declare()
        self._add_facts()
        self._add_documents()
        self.rule, self.proposal = things_to_align(base)
        self._add_work()
        self._add_what_agents_did()

    def marked(self, text):
        return f"{self.word} {text}".strip()

    def said(self, subject, key, target, **more):
        statement = phrased(subject, key.replace("_", " "), target, property=key, **more)
        for end in {"subject", "object"} & set(statement):
            statement[end]["name"] = self.marked(statement[end]["name"])
        return statement | {field: self.marked(statement[field]) for field in ("phrase", "quote")}

    def post(self, name, *statements):
        text = "\n".join([self.marked("Staff note."), *(statement["quote"] for statement in statements)])
        draft = {"name": self.marked(name), "date": "2024-01-15", "text": text, "statements": statements}
        return add_text(self.base, self.actor, parse(DocumentDraft, draft))

    def act(self, kind, **arguments):
        return act(self.base, self.actor, {"kind": kind, "why": self.marked("Checked."), **arguments})

    def _declare(self):
        def term(key, **more):
            return {"key": key, "label": self.marked(key), "description": self.marked("As it says."), **more}

        properties = [
            term("led_by", inverse_of="leads"),
            term("guides", functional=True, range=["project"]),
            term("mentors", sub_property_of=["guides"]),
            term("precedes"),
        ]
        declare(self.base, self.actor, {"classes": [term("person")], "properties": properties})

    def _add_facts(self):
        said, facts = self.said, Fact.objects.current().filter(base=self.base)
        leads = [
            said(f"{name}/person", "leads", "Project Reed/project", valid_from="2024") for name in ("Ines", "Omar")
        ]
        self.action = self.post("two leads", *leads).action
        self.conflict = Conflict.objects.get(base=self.base)
        self.fact, self.derived = self.conflict.old, facts.filter(derived=True).earliest("id")
        self.namesake = self.post(
            "namesake",
            said("Ines/person", "guides", "Project Elm/project", valid_from=str(date.today() + timedelta(9))),
            said("Ines/person", "salary", "51000", unit=self.marked("EUR")),
            said("Ines/person", "job_title", self.marked("Pilot").replace("/", ""), confidence=0.6),
            said("Ines/person", "works_for", "Tarn Oil/organization"),
            said("Omar/person", "works_for", "Tarn Oil Ltd/organization"),
            said("Ines/person", "precedes", "Omar/person"),
            said("Ines/person", "admires", "Omar/person") | {"property": None},
            said("Moss Bank/organization", "founded", "1990"),
        ).document
        self.post("guide", said("Rui/person", "guides", "Project Bay/project", valid_from="2020"))
        self.post("mentor", said("Rui/person", "mentors", "Project Box/project", valid_from="2020"))
        self.post("other bank", said("Moss Bank/organization", "founded", "2011"))
        declare(self.base, self.actor, {"properties": [{"key": "precedes", "domain": ["project"]}]})

    def _add_documents(self):
        self.failed = add_file(self.base, self.actor, self.marked("note.txt"), self.marked("Some words.").encode())
        Reading.objects.filter(base=self.base).update(state="failed", error=self.marked("It failed."))
        words = {"detail": self.marked("Unreadable."), "quote": self.marked("Some words.")}
        Drop.objects.create(reading=self.failed.version.reading, reason="malformed", **words)
        self.deleted = self.post("deleted", self.said("Pia/person", "leads", "Project Oak/project")).document
        self.act("delete_document", document=self.deleted.id)
        self.post("reworded", self.said("Una/person", "leads", "Project Ash/project"))
        self.post("reworded", self.said("Una/person", "works_on", "Project Yew/project"))

    def _add_work(self):
        base = self.base
        for job in (job_named("duplicates"), embedding):
            job.finish(base)
        survey(base)
        JobState.objects.filter(base=base, kind="alignment").update(error=self.marked("No model."))
        ModelCheck.objects.create(base=base, state="failed", note=self.marked("No model."))
        draft = parse(StatementDraft, self.said("Ida/person", "works_for", "Acme/organization"))
        self.pending = pending.keep(base, self.actor, draft, ontology_of(base), "chat")
        found = next(tool for tool in TOOLS if tool.name == "search").call(base, {"q": "Ines"})
        self.answer = store_answer(base, self.actor.user, self.marked("Who?"), found, conversation=uuid4())

    def _add_what_agents_did(self):
        self.decision, self.verdict = proposal_to_keep_both(self.conflict), held_verdict(self.base, self.fact)
        doubted = Fact.objects.current().get(base=self.base, property="works_on")
        applied = {"outcome": "applied", "action": self.act("confirm", fact=doubted.id)}
        seen = {"base": self.base, "seen_at": self.conflict.recorded_from, "sides": [], "claims": []}
        Decision.objects.create(queue="facts", row=doubted.id, kind="confirm", confidence=0.9, **seen, **applied)
        Verdict.objects.filter(id=held_verdict(self.base, doubted).id).update(**applied)
        words = self.marked("So it reads.")
        Decision.objects.filter(base=self.base).update(reason=words, summary=words, obstacle=words)
        Verdict.objects.filter(base=self.base).update(reason=words)

    def ids(self, route):
        fact = self.derived if route.endswith("proof") else self.fact
        document = self.deleted if route == "admin:restore" else self.failed.document
        named = {
            "api-evidence": fact,
            "api-proof": fact,
            "api-revert": self.action,
            "api-queue-item": self.conflict,
            "api-glosses": self.rule,
            "api-proposed-rule": self.proposal,
            "api-one-erratum": self.verdict,
            "api-one-pending": self.pending,
            "api-decision": self.decision,
        }
        return {
            "id": named.get(route, document).id,
            "signature_id": self.rule.signature_id,
            "rule_id": self.rule.id,
            "document_id": document.id,
            "version_id": self.failed.version.id,
            "entity_id": self.fact.subject_id,
            "fact_id": fact.id,
            "action_id": self.action.id,
        }

    def words(self, route):
        """The parts of an address that are no ids."""
        key = "person" if route == "admin:edit_class" else "leads"
        return {"key": key, "job": "alignment", "agent": "governor", "name": "conflicts", "app_label": "auth"}

    def query(self, route):
        if route.startswith("admin:review"):
            return {"queue": "conflicts", "item": self.conflict.id}
        return {
            "api-search": {"q": "Ines"},
            "admin:search": {"q": "Ines"},
            "api-changes": {"since": "2020"},
            "admin:merge": {"into": self.conflict.new.subject_id},
        }.get(route, {})

    def arguments(self, tool):
        return {
            "find_entity": {"name": "Ines"},
            "search": {"q": "Ines"},
            "explain_fact": {"fact": self.fact.id},
            "add_document": {"name": "new", "text": "More words."},
            "remember": {"text": JOINED},
        }.get(tool, {"entity_id": self.fact.subject_id})

    def body(self, route):
        return {
            **ALIGNMENT_BODIES,
            "api-one-erratum": {"answer": "apply"},
            "api-decision": {"answer": "accept"},
            "admin:switch_agent": {"switch": "off"},
            "api-pending": {"text": JOINED},
            "api-one-pending": {"answer": "nod"},
            "api-mcp": {"jsonrpc": "2.0", "id": 1, "method": "tools/list"},
            "api-bases": {"name": "Another"},
            "api-base": {"name": "Renamed"},
            # Answered without a model.
            "api-chat": {"question": "Who led on 31 February 2024?"},
            "admin:chat": {"q": "Who led on 31 February 2024?"},
            "api-members": {"username": "otto", "role": "viewer"},
            "api-ontology": {"classes": [{"key": "ship"}]},
            "api-import-ontology": {"text": "<urn:x:Ship> a <http://www.w3.org/2002/07/owl#Class> ."},
            "api-documents": {"name": "new", "text": "More words."},
            "api-actions": {"kind": "confirm", "fact": self.fact.id},
            "admin:review_answer": {"choice": "keep_both"},
            "admin:review_bulk": {"choice": "keep_both", "items": [self.conflict.id]},
            "admin:review_undo": {"action": self.action.id},
            "api-queue": {"choice": "keep_both", "items": [{"id": self.conflict.id}]},
            "api-queue-item": {"choice": "keep_both"},
            "admin:new_base": {"name": "Another"},
            "admin:tokens": {"name": "script", "scope": 1},
            "admin:settings": {"name": "Renamed"},
            "admin:members": {"username": "otto", "role": 1},
            "admin:upload": {"file": SimpleUploadedFile("new.txt", b"More words.")},
            "admin:paste": {"name": "new", "text": "More words."},
            "admin:add_fact": {"relation": "job_title", "value": "Pilot"},
            "admin:revise": {"relation": "leads", "value": "Project Rush"},
            "admin:split": {"documents": [self.namesake.id]},
            "admin:purge": {"understood": "on"},
            "admin:redate": {"date": "2020"},
            "admin:correct": {"valid_from": "2023"},
            "admin:import_ontology": {
                "file": SimpleUploadedFile("ships.ttl", b"<urn:x:Ship> a <http://www.w3.org/2002/07/owl#Class> ."),
                "language": "en",
            },
            "admin:new_class": {"key": "ship"},
            "admin:new_property": {"key": "sails", "temporal": "state"},
            "admin:edit_property": {"temporal": "state"},
        }.get(route, {})
