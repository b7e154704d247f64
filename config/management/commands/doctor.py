import sys
from typing import Any

from django.core.management.base import BaseCommand

from config.diagnosis import findings


class Command(BaseCommand):
    help = "Check the database, broker, worker, scheduler, jobs, files and model, and name what is wrong."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        is_sound = True
        for finding in findings():
            self.stdout.write(f"{'ok   ' if finding.is_sound else 'FAULT'} {finding.part:<9} {finding.words}")
            is_sound &= finding.is_sound
        if not is_sound:
            sys.exit(1)
