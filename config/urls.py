from django.urls import include, path

from config.health import healthz

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("healthz/queue", healthz, {"strict": True}, name="healthz-queue"),
    path("", include("kb.api.urls")),
    path("", include("kb.admin.urls")),
]

handler400 = "kb.admin.bad_requests.bad_request"
