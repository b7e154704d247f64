"""Recomputes a base from its inputs alone, and names every difference from what is stored.

It goes slice by slice, so that memory stays flat. Each stage may rest on what the stages before it found right.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from django.db.models import F, Value

from kb.ledger.bulk import batches, collecting_seldom
from kb.ledger.claims import Said, load_said
from kb.ledger.derivation.axioms import axioms_of
from kb.ledger.derivation.derive import one_step_on
from kb.ledger.derived import amendments, triples_of
from kb.ledger.entities import Directory
from kb.ledger.recompute import compute_timelines, connected, ends_of_mentions, slots_of
from kb.ledger.recording import Stored, compare, load_stored
from kb.ledger.rules import missing_copies, standing
from kb.ledger.sql import array, by_id, rows
from kb.ledger.standing import DOCUMENT_KINDS, standings, switched_off
from kb.ledger.timeline.outcome import Content
from kb.models import Action, Alias, Base, Conflict, CurrentVersion, Fact, Rule, Version, Violation
from kb.ontology.schema import Ontology
from kb.ontology.store import load_ontology

ROWS_AT_ONCE = 10_000
_CONFLICTS = """
    SELECT reason, old_id, new_id FROM unnest(%s::bigint[]) fact,
        LATERAL (SELECT * FROM kb_conflict WHERE old_id = fact AND recorded_to IS NULL OFFSET 0) conflict
"""


def differences(base: Base) -> Iterator[str]:
    """Run it on one snapshot of the database, or while nothing writes."""
    ontology = load_ontology(base.id)
    with collecting_seldom():
        yield from _in_the_log(base)
        for documents in batches(base.documents.values_list("id", "current").iterator(), ROWS_AT_ONCE):
            yield from _in_documents(dict(documents))
        yield from _in_rules(base, ontology)
        wrong_links = list(_once(_in_identities(base, ontology)))
        yield from wrong_links
        if wrong_links:
            yield "asserted facts cannot be checked while those links are wrong"
        else:
            yield from _once(_in_timelines(base, ontology))
        yield from _once(_in_derived_facts(base, ontology))


def _once(faults: Iterable[str]) -> Iterator[str]:
    """Slices overlap."""
    named: set[str] = set()
    for fault in faults:
        if fault not in named:
            named.add(fault)
            yield fault


def _in_the_log(base: Base) -> Iterator[str]:
    off = switched_off(base.actions.exclude(reverts=None).values_list("id", "reverts"))
    for action in sorted(off ^ set(base.actions.filter(active=False).values_list("id", flat=True))):
        yield f"action {action} should be {'reverted' if action in off else 'active'}"


def _in_documents(currents: dict[int, int | None]) -> Iterator[str]:
    """`currents` has each document's current version."""
    versions: dict[int, list[Version]] = defaultdict(list)
    for version in Version.objects.filter(document__in=currents).defer("text").order_by("id"):
        versions[version.document_id].append(version)
    actions: dict[int | None, list[Action]] = defaultdict(list)
    for action in Action.objects.filter(document__in=currents, active=True, kind__in=DOCUMENT_KINDS).order_by("id"):
        actions[action.document_id].append(action)
    searched: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for text in CurrentVersion.objects.current().filter(document__in=currents):
        searched[text.document_id].append((text.version_id, text.date))
    for document, current in currents.items():
        stored = {version.id: (version.counts, version.date) for version in versions[document]}
        found, latest = standings(versions[document], actions[document])
        if (found, latest) != (stored, current):
            yield f"the versions of document {document} do not stand as the log says"
        if searched[document] != ([(latest, found[latest].date)] if found[latest].counts else []):
            yield f"search has the wrong text or date for document {document}"


def _in_rules(base: Base, ontology: Ontology) -> Iterator[str]:
    rules = list(Rule.objects.filter(signature__base=base).select_related("action", "object").order_by("id"))
    stand = standing(rules)
    for rule in rules:
        if rule.stands != (rule.id in stand):
            yield f"rule {rule.id} should {'not ' if rule.stands else ''}stand"
    standing_rules = [rule for rule in rules if rule.id in stand]
    sources = base.statements.filter(signature__isnull=False).values_list("id", flat=True)
    for ids in batches(sources.iterator() if stand else (), ROWS_AT_ONCE):
        for copy in missing_copies(standing_rules, base.statements.filter(id__in=ids), ontology):
            yield f"rule {copy.rule_id} was not applied to statement {copy.source_id}"


def _in_identities(base: Base, ontology: Ontology) -> Iterator[str]:
    aliases = Alias.objects.filter(base=base).order_by("folded").values_list("id", flat=True)
    for ids in batches(aliases.iterator(), ROWS_AT_ONCE):
        directory = Directory(base.id, ids, ontology)
        found, stored = directory.links, directory.stored().keys()
        for links, fault in ((found - stored, "is missing"), (stored - found, "should not be stored")):
            for link in sorted(links):
                yield f"the link of {link.name!r} (alias {link.alias_id}) to entity {link.entity_id} {fault}"


def _in_derived_facts(base: Base, ontology: Ontology) -> Iterator[str]:
    """Each slice is derived anew from the rest. A proof has more steps than its premises, so no cycle passes."""
    axioms = axioms_of(ontology)
    derived = Fact.objects.current().filter(base=base, derived=True).values_list("property", flat=True).distinct()
    violated = Violation.objects.current().filter(base=base).values_list("property", flat=True).distinct()
    for triples in batches(triples_of(base.id, {*axioms.properties, *derived, *violated}), ROWS_AT_ONCE):
        due = amendments(axioms, triples, one_step_on)
        yield from (f"a derived fact is missing: {triple}" for triple, *_ in due.new_facts)
        yield from (f"derived fact {fact} does not follow from the inputs" for fact in due.closed_facts)
        yield from (f"derived fact {fact} has the wrong proof" for fact, _ in due.new_proofs)
        yield from (f"a violation is missing: {triple}" for triple, *_ in due.new_violations)
        yield from (f"violation {violation} should be withdrawn" for violation in due.closed_violations)


def _in_timelines(base: Base, ontology: Ontology) -> Iterator[str]:
    asserted = Fact.objects.current().filter(base=base, derived=False)
    columns = ("id", "is_fact", "property", "subject_id", "object_id", "document")
    statements = base.statements.filter(property__in=ontology.properties)
    statement_rows = statements.annotate(is_fact=Value(False), document=F("version__document")).values_list(*columns)
    fact_rows = asserted.annotate(is_fact=Value(True), document=Value(0)).values_list(*columns)
    # Rows that a slice has led to before their turn. A long timeline is thus computed once.
    ahead: set[tuple[int, bool]] = set()

    def unchecked() -> Iterator[tuple[int, bool, str, int, int | None, int | None]]:
        for row in statement_rows.union(fact_rows, all=True).order_by("subject_id").iterator():
            if row[:2] in ahead:
                ahead.remove(row[:2])
            else:
                yield row

    for batch in batches(unchecked(), ROWS_AT_ONCE):
        directory = Directory(base.id, (), ontology)
        ends = ends_of_mentions((row[2:] for row in batch if not row[1]), directory, ontology)
        ends.update(row[2:5] for row in batch if row[1])
        _, said, stored = connected(slots_of(ends, ontology), directory, ontology)
        own = {row[:2] for row in batch}
        met = {(one.id, False) for one in said} | {(fact.id, True) for fact in stored}
        ahead |= met - own
        yield from _in_a_slice(base, *_with_the_rest(said, stored, own - met), directory, ontology)

    for conflict in Conflict.objects.current().filter(base=base).exclude(old__recorded_to=None, old__derived=False):
        yield _spell_conflict(conflict.reason, conflict.old_id, conflict.new_id, "should be withdrawn")


def _with_the_rest(
    said: list[Said], stored: list[Stored], rest: set[tuple[int, bool]]
) -> tuple[list[Said], list[Stored]]:
    """Nothing escapes because the write path's slots miss it."""
    statements, facts = (array(row for row, is_fact in rest if is_fact == wanted) for wanted in (False, True))
    return said + load_said(by_id("kb_statement"), [statements]), stored + load_stored(by_id("kb_fact"), [facts])


def _in_a_slice(
    base: Base, said: list[Said], facts: list[Stored], directory: Directory, ontology: Ontology
) -> Iterator[str]:
    timeline = compute_timelines(base.id, said, directory, ontology)
    difference = compare(facts, timeline.facts)
    for finding in difference.added:
        yield f"a fact is missing: {_spell(finding.says)}"
    for fact in difference.removed:
        yield f"fact {fact.id} does not follow from the inputs: {_spell(fact.says)}"
    for finding, fact in difference.kept.items():
        if finding.evidence != fact.evidence:
            yield f"fact {fact.id} has the wrong evidence"

    ids = {finding: fact.id for finding, fact in difference.kept.items()}
    found = {(str(reason), ids.get(old), ids.get(new)) for reason, old, new in timeline.conflicts}
    stored = set(rows(_CONFLICTS, [array(fact.id for fact in facts)]))
    for reason, old_id, new_id in found ^ stored:
        fault = "is missing" if (reason, old_id, new_id) in found else "should be withdrawn"
        yield _spell_conflict(reason, old_id, new_id, fault)


def _spell_conflict(reason: str, old: int | None, new: int | None, fault: str) -> str:
    return f"the {reason} conflict between facts {old} and {new} {fault}"


def _spell(says: Content) -> str:
    return ", ".join(f"{field}={value}" for field, value in says._asdict().items() if value)
