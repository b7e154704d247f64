"""Who may do what in a base. Every page and API route finds its base here."""

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.db.models import QuerySet

from kb.errors import Forbidden, Invalid, NotFound
from kb.models import Base, Member, Role, Scope
from kb.models.spelled import spelled_once

Caller = User | AnonymousUser


def bases_of(user: Caller) -> QuerySet[Base]:
    if not isinstance(user, User) or not user.is_active:
        return Base.objects.none()
    return Base.objects.all() if user.is_superuser else Base.objects.filter(members__user=user)


def role_of(user: Caller, base: Base) -> Role | None:
    """A superuser is an admin of every base."""
    if not isinstance(user, User) or not user.is_active:
        return None
    if user.is_superuser:
        return Role.ADMIN
    return next((Role(member.role) for member in _memberships(base.id, user.id)), None)


@spelled_once
def _memberships(base_id: int, user_id: int) -> QuerySet[Member]:
    return Member.objects.filter(base=base_id, user=user_id).select_related("base")


@spelled_once
def _bases(base_id: int) -> QuerySet[Base]:
    return Base.objects.filter(id=base_id)


def require_role(user: Caller, base: Base, needed: Role) -> None:
    role = role_of(user, base)
    if role is None:
        raise _no_such_base(base.id)
    if role < needed:
        raise Forbidden(f"That needs the {needed.name.lower()} role in this base; you have {role.name.lower()}.")


def require_scope(scope: Scope, needed: Scope) -> None:
    if scope < needed:
        raise Forbidden(f"That needs a token with the {needed.name.lower()} scope; this one has {scope.name.lower()}.")


def base_for(user: Caller, base_id: int, role: Role) -> Base:
    """To an outsider, a base looks like one that does not exist."""
    if isinstance(user, User) and user.is_active and not user.is_superuser:
        # The common case, in one query.
        for member in _memberships(base_id, user.id):
            if member.role >= role:
                return member.base
    base = next(iter(_bases(base_id)), None)
    if base is None:
        raise _no_such_base(base_id)
    require_role(user, base, role)
    return base


def _no_such_base(base_id: int) -> NotFound:
    return NotFound(f"There is no base {base_id}, or you are not a member of it.")


@transaction.atomic
def set_member(base: Base, username: str, role: Role | None) -> None:
    """None removes the member. A base's last admin stays."""
    user = User.objects.filter(username=username).first()
    if user is None:
        raise Invalid(f"there is no user {username!r}", "username")
    admins = base.members.filter(role=Role.ADMIN).select_for_update()
    if role != Role.ADMIN and [admin.user_id for admin in admins] == [user.id]:
        raise Invalid(f"{username} is the only admin of this base: make somebody else an admin first")
    if role is None:
        base.members.filter(user=user).delete()
    else:
        base.members.update_or_create(user=user, defaults={"role": role})
