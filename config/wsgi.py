from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

application = get_wsgi_application()
# Now, so that broken code stops the start and not each request.
import_module(settings.ROOT_URLCONF)
