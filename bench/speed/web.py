"""The web application with one more route: a view that only authenticates, to compare reads with."""

from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from config.urls import urlpatterns as product


class Bare(APIView):
    def get(self, request: Request) -> Response:
        return Response({})


urlpatterns = [path("bare", Bare.as_view()), *product]
