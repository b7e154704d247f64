from celery import shared_task
from django.core.management import call_command

from config import pulse
from config.runtime.backups import remove_old_upgrade_backups
from kb import throttle
from kb.documents.originals import remove_loose_files
from kb.purge.statistics import renew_samples


@shared_task(name="config.pulse")
def note_pulse(name: str = pulse.BEAT) -> None:
    pulse.note(name)


@shared_task(name="config.tidy")
def tidy() -> None:
    remove_old_upgrade_backups()
    call_command("clearsessions")
    throttle.forget_ended()
    remove_loose_files()
    renew_samples()
