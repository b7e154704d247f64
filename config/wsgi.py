from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

from kb.ledger.bulk import collecting_seldom

with collecting_seldom():
    application = get_wsgi_application()
    # Now, so that broken code stops the start and not each request.
    import_module(settings.ROOT_URLCONF)
