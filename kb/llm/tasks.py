from celery import shared_task

from kb.llm.checking import run_check


@shared_task(name="kb.check_model")
def check_model(check_id: int) -> None:
    run_check(check_id)
