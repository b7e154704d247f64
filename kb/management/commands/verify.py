from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import connection, transaction

from kb.ledger.verify import differences
from kb.models import Base


class Command(BaseCommand):
    help = "Recompute every base from its inputs, and fail on any difference from what is stored."

    def handle(self, *args: Any, **options: Any) -> None:
        faults = 0
        bases = list(Base.objects.order_by("id"))
        for base in bases:
            with transaction.atomic(durable=True), connection.cursor() as cursor:
                # One snapshot, so that writers neither wait nor look like faults.
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                for difference in differences(base):
                    faults += 1
                    self.stdout.write(f"Base {base.id}: {difference}")
        if faults:
            raise CommandError(f"{faults} difference(s) from what the inputs give.")
        self.stdout.write(f"{len(bases)} base(s) recomputed: no difference.")
