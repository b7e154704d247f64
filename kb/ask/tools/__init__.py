"""The ways to ask a base, written once for chat and MCP. Each takes both clocks, and its output is bounded."""

from kb.ask.tools.changes import Changes, changes
from kb.ask.tools.facts import Explain, FactsOf, entity_facts, explain_fact, timeline
from kb.ask.tools.finding import FindEntity, Search, find_entity, search
from kb.ask.tools.results import Result, Tool

__all__ = ["TOOLS", "Result", "Tool"]

TOOLS = [
    Tool(
        "find_entity",
        "The entities with a name like this one, best first, each with its id and class.",
        FindEntity,
        find_entity,
    ),
    Tool(
        "search",
        "Facts and passages of documents that match some words, by wording and by meaning, best first.",
        Search,
        search,
    ),
    Tool(
        "entity_facts",
        "The facts of an entity, or of a property, open and recent ones first. Each line has the fact's id, "
        "subject, property, value, dates, and marks such as [disputed].",
        FactsOf,
        entity_facts,
    ),
    Tool(
        "timeline",
        "The facts of an entity in the order in which they began: who held a role in turn, how a value moved.",
        FactsOf,
        timeline,
    ),
    Tool(
        "changes",
        "How the base's beliefs changed, newest first, each with the action behind it. Its moments can be passed "
        "to any tool as `as_of`, to see what was believed before a document or a correction arrived.",
        Changes,
        changes,
    ),
    Tool(
        "explain_fact",
        "Why the base believes a fact: its quotes, the facts that it follows from, and those that contradict it.",
        Explain,
        explain_fact,
    ),
]
