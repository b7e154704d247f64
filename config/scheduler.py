from typing import Any

from celery import beat

# Each only says that there may be work, so the newest serve for all.
MOST_MESSAGES = 1000


class Scheduler(beat.Scheduler):
    """Keeps the queue short. Only a worker discards expired messages, so with none running it would grow for ever."""

    def apply_async(self, entry: Any, producer: Any = None, advance: bool = True, **options: Any) -> Any:
        sent = super().apply_async(entry, producer, advance, **options)
        producer.channel.client.ltrim(self.app.conf.task_default_queue, 0, MOST_MESSAGES - 1)
        return sent
