"""`bench_speed` starts this with a home of the benchmark's own, and its options as JSON."""

import os
import signal
import sys

import django

from config.runtime.errors import CannotStart
from kb.errors import Refused

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    # So that the servers which it started are stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    django.setup()
    from bench.speed.result import Options
    from bench.speed.run import run

    try:
        sys.exit(run(Options.model_validate_json(sys.argv[1])))
    except (CannotStart, Refused) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
