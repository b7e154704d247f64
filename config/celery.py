import sys

from celery import Celery

# Celery puts the current folder on the import path, where a stray `email.py` among documents would be run.
_import_path = sys.path.copy()
app = Celery("factledger")
sys.path[:] = _import_path

app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# Celery's "current app" is per thread; the default serves the web server's other threads.
app.set_default()
