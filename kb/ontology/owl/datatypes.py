"""Whether each property links to entities or takes values, which RDFS can leave unsaid."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from kb.ontology.owl.drafts import Draft
from kb.ontology.owl.report import Findings
from kb.ontology.owl.vocabulary import short
from kb.ontology.schema import Datatype, Property

_NEEDING_ENTITIES = {"inverse_functional", "transitive", "symmetric", "inverse_of"}


def choose_datatypes(
    drafts: Mapping[str, Draft], keys: Mapping[str, str], standing: Mapping[str, Property], adapted: Findings
) -> dict[str, Datatype | None]:
    """By key. The range decides, else the base, else the axioms, else the properties that it is tied to."""

    def keys_of(iris: Iterable[str]) -> list[str]:
        return [keys[iri] for iri in iris if iri in keys]

    chosen = {key: one.datatype for key, one in standing.items()}
    for iri, draft in drafts.items():
        if draft.targets and (keys[iri] not in chosen or chosen[keys[iri]] not in draft.targets):
            chosen[keys[iri]] = draft.targets[0]
    tied = defaultdict(list)
    for iri, draft in drafts.items():
        chains = draft.fields.get("chains", [])
        linking = [first for first, _ in chains]
        if draft.fields.keys() & _NEEDING_ENTITIES:
            linking += [iri, draft.fields.get("inverse_of", iri)]
        for key in keys_of(linking):
            chosen.setdefault(key, None)
        for key in keys_of([*draft.fields.get("sub_property_of", ()), *(last for _, last in chains)]):
            tied[keys[iri]].append(key)
            tied[key].append(keys[iri])
    reached = sorted(chosen)
    for decided in reached:
        for key in tied[decided]:
            if key not in chosen:
                chosen[key] = chosen[decided]
                reached.append(key)
    for iri in drafts:
        if keys[iri] not in chosen:
            chosen[keys[iri]] = "text"
            adapted.add("Properties with no range take text", short(iri))
    return chosen
