"""Each agent's switch, and the fuse that turns it off when people keep taking its work back."""

from datetime import datetime, timedelta
from typing import Any, Final

from django.db import transaction

from kb.agents import AgentJob
from kb.jobs import all_jobs
from kb.models import Action, Base, Fuse

# Each is a field of Base, and the `agent` of that agent's actions.
GOVERNOR: Final = "governor"
ERRATA: Final = "errata"
AGENTS: Final = (GOVERNOR, ERRATA)
FUSE_WINDOW = timedelta(days=7)


@transaction.atomic
def save_settings(base: Base, **settings: Any) -> None:
    """Saves those fields of the base. An agent that this switches on gets a new fuse, and starts on its backlog."""
    before = Base.objects.select_for_update(no_key=True).get(id=base.id)
    Base.objects.filter(id=base.id).update(**settings)
    vars(base).update(settings)
    for agent in AGENTS:
        if settings.get(agent) and not getattr(before, agent):
            Fuse.objects.update_or_create(
                base=base, agent=agent, defaults={"armed_at": before.head, "tripped_at": None}
            )
            for job in all_jobs():
                if isinstance(job, AgentJob) and job.agent == agent:
                    job.wake(base)


def is_on(base: Base, agent: str) -> bool:
    """Read afresh. Under the base's lock, the answer holds until the transaction ends."""
    return Base.objects.filter(id=base.id, **{agent: True}).exists()


def tripped(base: Base) -> dict[str, datetime]:
    """The agents that their fuse has turned off, and when. It costs no query while both are on."""
    off = [agent for agent in AGENTS if not getattr(base, agent)]
    fuses = Fuse.objects.filter(base=base, agent__in=off).order_by("id")
    return {fuse.agent: fuse.tripped_at for fuse in fuses if fuse.tripped_at}


def watch_reverts(action: Action) -> None:
    """Runs inside every write, so a revert counts whichever page or route it came from."""
    original = action
    while original.reverts:
        original = original.reverts
    agent = original.agent
    # Reverting a revert restores the agent's action, and reverting that takes it back once more.
    if original.active or agent not in AGENTS or not getattr(action.base, agent):
        return
    fuse = Fuse.objects.get_or_create(base=action.base, agent=agent)[0]
    # A revert that was itself taken back was a slip, and says nothing against the agent.
    earlier = action.base.actions.filter(
        kind="revert", agent="", reverts__agent=agent, active=True, at__gte=action.at - FUSE_WINDOW
    ).exclude(reverts=original)
    if (earlier.filter(at__gt=fuse.armed_at) if fuse.armed_at else earlier).exists():
        Base.objects.filter(id=action.base_id).update(**{agent: False})
        fuse.tripped_at = action.at
        fuse.save(update_fields=["tripped_at"])
