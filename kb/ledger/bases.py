from django.contrib.auth.models import User
from django.db import transaction

from kb.inputs import Input, Name, parse
from kb.ledger.declarations import declare
from kb.ledger.write import Actor
from kb.models import Base, Member, Role
from kb.ontology.store import read_pack


class NewBase(Input):
    name: Name
    pack: Name | None = "business"
    governor: bool = True
    errata: bool = True


@transaction.atomic
def create_base(
    user: User | None, name: str, pack: str | None = "business", governor: bool = True, errata: bool = True
) -> Base:
    """Its creator is its first admin."""
    base = Base.objects.create(name=parse(NewBase, {"name": name}).name, governor=governor, errata=errata)
    if user:
        Member.objects.create(base=base, user=user, role=Role.ADMIN)
    if pack:
        declare(base, Actor(user), read_pack(pack))
    return base
