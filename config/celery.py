from celery import Celery

app = Celery("factledger")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# Celery's "current app" is per thread; the default serves the web server's other threads.
app.set_default()
