"""`python -m bench.speed.wsgi PORT` is the product's web server, with the routes of `bench.speed.web`."""

import sys

from django.conf import settings

from config.runtime.child import run_web

if __name__ == "__main__":
    run_web("127.0.0.1", sys.argv[1], "bench.speed.wsgi:application")
else:
    settings.ROOT_URLCONF = "bench.speed.web"
    from config.wsgi import application as application
