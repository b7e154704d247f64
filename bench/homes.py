"""What a benchmark with a home of its own gives the processes that it starts."""

import os
import socket
from pathlib import Path

_KEPT = ("FACTLEDGER_CACHE", "FACTLEDGER_CONDA_CHANNEL", "FACTLEDGER_REQUESTS_IN_FLIGHT")
_DROPPED = ("FACTLEDGER_", "OPENAI_", "DATABASE_URL", "REDIS_URL")


def variables_for(home: Path) -> dict[str, str]:
    """No other setting reaches the run, so it can touch neither the operator's data nor their model."""
    kept = {name: value for name, value in os.environ.items() if name in _KEPT or not name.startswith(_DROPPED)}
    return kept | {"FACTLEDGER_HOME": str(home)}


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])
