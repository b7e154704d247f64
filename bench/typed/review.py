"""Lets the errata agent review a base that has been read."""

from pydantic import BaseModel

from bench.api import BaseApi
from kb import jobs
from kb.models import Base


class Review(BaseModel):
    account: dict[str, int]


def review(api: BaseApi) -> Review:
    Base.objects.filter(id=api.id).update(errata=True)
    jobs.finish(api.base)
    return Review(account={})
