import pytest
from django.contrib.auth.models import User

from kb.models import Scope
from tests.fixtures.pending import JOINED, reading_of
from tests.safety.scene import Scene
from tests.safety.table import ANYBODY, SUPERUSER
from tests.safety.visitor import Visitor


@pytest.fixture
def model(endpoint):
    """It finds one fact in what is remembered, and takes the first option of any question."""
    endpoint.default = lambda request: reading_of(JOINED) if "response_format" in request.body else "A"
    return endpoint


@pytest.fixture
def scene(base, admin, outsider, model):
    return Scene(base, admin)


@pytest.fixture
def visitor(request, scene):
    def of(caller, scope=Scope.FULL):
        if caller == SUPERUSER:
            return Visitor(User.objects.get_or_create(username="root", is_superuser=True)[0], scene, scope)
        return Visitor(None if caller == ANYBODY else request.getfixturevalue(caller.name), scene, scope)

    return of
