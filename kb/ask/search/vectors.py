"""Stores the vectors of a base's entries, and keeps their HNSW indexes."""

from contextlib import AbstractContextManager
from functools import lru_cache
from itertools import combinations
from statistics import mean
from typing import TYPE_CHECKING

from django.db import transaction

from kb.ask.search import indexes
from kb.ask.search.sql import planning
from kb.ledger.sql import rows
from kb.llm import embeddings
from kb.llm.errors import Unavailable
from kb.models import Base, Embedding, EmbeddingModel, Entry, SearchIndex

if TYPE_CHECKING:
    from kb.llm.embeddings.arrays import Vectors

# Up to this many vectors, comparing them all is about as fast as an index, and misses none.
COMPARED_EXACTLY = 4000
# How many candidates a walk through an HNSW index keeps.
BREADTH = 100
# Without its index, a base with more entries would be too slow to search meanwhile.
_MOST_REBUILT = 200_000
_TEXTS_A_STEP = 255
_ENTRIES_A_STEP = 2000
# Endpoints do not repeat themselves to the last digit. Another model is far less alike than this.
_SAME_MODEL = 0.98
_UNRELATED = (
    "Knead the dough until it is smooth.",
    "Quarterly freight tariffs",
    "Saturn has a hexagonal storm at its north pole.",
    "Marguerite Okonkwo",
    "The goalkeeper was sent off in the second half.",
)

_PENDING = """
    SELECT id, alias_id IS NOT NULL, digest, CASE WHEN NOT EXISTS (
        SELECT FROM kb_embedding WHERE base_id = e.base_id AND model_id = %s
            AND is_name = (e.alias_id IS NOT NULL) AND digest = e.digest OFFSET 0
    ) THEN text END
    FROM kb_entry e WHERE base_id = %s AND id > %s ORDER BY base_id, id LIMIT %s
"""
# An entry may have been erased while its text was with the model.
_STORE = """
    INSERT INTO kb_embedding (base_id, model_id, is_name, digest, vector)
    SELECT %(base)s, %(model)s, is_name, digest, vector::halfvec
    FROM unnest(%(names)s::boolean[], %(digests)s::bigint[], string_to_array(%(vectors)s, ';'))
        new(is_name, digest, vector)
    WHERE EXISTS (SELECT FROM kb_entry WHERE base_id = %(base)s AND digest = new.digest OFFSET 0)
    ON CONFLICT DO NOTHING RETURNING id
"""


def spell(vector: "Vectors") -> str:
    """As pgvector reads it, with the digits that half precision keeps."""
    return f"[{','.join(['%.4g'] * len(vector))}]" % tuple(vector.tolist())


@lru_cache(maxsize=16)
def model_with(model_id: int) -> EmbeddingModel:
    return EmbeddingModel.objects.get(id=model_id)


def is_same(model: EmbeddingModel, probe: "Vectors") -> bool:
    has_its_looks = model.name == embeddings.model_name() and len(model.probe) == len(probe)
    return has_its_looks and float(probe @ model.probe) >= _SAME_MODEL


def embed_more(base: Base) -> None:
    """One step. With a new model it starts again from the first entry."""
    index = SearchIndex.objects.get(base=base)
    model = model_with(index.model_id) if index.model_id else None
    if model is None or model.name != embeddings.model_name():
        _adopt(base)
        return
    texts: dict[tuple[bool, int], str] = {}
    last = index.last_embedded_entry
    for entry, is_name, digest, text in rows(_PENDING, [model.id, base.id, last, _ENTRIES_A_STEP]):
        if len(texts) == _TEXTS_A_STEP:
            break
        last = entry
        if text is not None:
            texts[is_name, digest] = text
    if last == index.last_embedded_entry:
        _settle(base, model)
        SearchIndex.objects.filter(base=base).update(last_settled_entry=last)
    elif not texts or _store(base, model, texts):
        SearchIndex.objects.filter(base=base).update(last_embedded_entry=last)
        if len(texts) == _TEXTS_A_STEP:
            _drop_outgrown_indexes(index)
    else:
        _adopt(base)
        if not index.last_embedded_entry:
            # Starting again at once could go on, and be paid for, without end.
            raise Unavailable(f"The embedding model {model.name} does not give the same text the same vector twice.")


def _drop_outgrown_indexes(index: SearchIndex) -> None:
    """When most entries are still to come, `_settle` builds an index anew sooner than they could be inserted."""
    if index.entries <= _MOST_REBUILT and (built := indexes.beginning_with(f"embedding_{index.base_id}_")):
        waiting = Entry.objects.filter(base=index.base_id, id__gt=index.last_embedded_entry)
        if waiting[index.entries // 2 :].exists():
            indexes.drop_if_free(built)


def _store(base: Base, model: EmbeddingModel, texts: dict[tuple[bool, int], str]) -> bool:
    """False when another model answered."""
    vectors, probe = embeddings.embed(base, list(texts.values()))
    if not is_same(model, probe):
        return False
    names, digests = map(list, zip(*texts, strict=True))
    spelled = ";".join(map(spell, vectors))
    with transaction.atomic():
        SearchIndex.objects.select_for_update().get(base=base)
        rows(_STORE, {"base": base.id, "model": model.id, "names": names, "digests": digests, "vectors": spelled})
    return True


def _adopt(base: Base) -> None:
    vectors, probe = embeddings.embed(base, _UNRELATED)
    named = EmbeddingModel.objects.filter(name=embeddings.model_name()).order_by("id")
    model = next((known for known in named if is_same(known, probe)), None) or EmbeddingModel.objects.create(
        name=embeddings.model_name(),
        probe=probe.tolist(),
        background=min(0.9, mean(float(one @ other) for one, other in combinations(vectors, 2))),
    )
    SearchIndex.objects.filter(base=base).update(model=model, last_embedded_entry=0, last_settled_entry=0)


def _settle(base: Base, model: EmbeddingModel) -> None:
    """Drops other models' vectors, and indexes this one's. Building at the end is far faster than inserting."""
    own = f"embedding_{base.id}_{model.id}_"
    built = indexes.beginning_with(f"embedding_{base.id}_")
    for name, is_whole in built.items():
        if not (is_whole and name.startswith(own)):
            indexes.drop(name)
    vectors = Embedding.objects.filter(base=base)
    for others in (vectors.filter(model__lt=model.id), vectors.filter(model__gt=model.id)):
        others.delete()
    for is_name, name in ((False, f"{own}texts"), (True, f"{own}names")):
        if not built.get(name) and vectors.filter(model=model, is_name=is_name)[COMPARED_EXACTLY:].exists():
            # One for each base: in a shared one, a large base's vectors would crowd out a small one's.
            indexes.build(name, _sized("vector", model), _among(base, model, is_name))


def nearest(base: Base, model: EmbeddingModel, vector: str, most: int, is_name: bool = False) -> str:
    """A subquery for `scanning`: digests and their similarity to `vector`, which is SQL, the most alike first."""
    distance = f"{_sized('vector', model)} <#> {_sized(vector, model)}"
    return (
        f"(SELECT digest, -distance similarity FROM (SELECT digest, {distance} distance FROM kb_embedding"
        f" WHERE {_among(base, model, is_name)} ORDER BY distance LIMIT {most}) scanned)"
    )


def scanning() -> AbstractContextManager[None]:
    """The planner cannot know that the scan will be cut short, and would rather sort every vector."""
    return planning({"hnsw.iterative_scan": "relaxed_order", "hnsw.ef_search": BREADTH, "enable_sort": "off"})


def _among(base: Base, model: EmbeddingModel, is_name: bool) -> str:
    return f"base_id = {base.id} AND model_id = {model.id} AND is_name = {is_name}"


def _sized(vector: str, model: EmbeddingModel) -> str:
    return f"{vector}::halfvec({len(model.probe)})"
