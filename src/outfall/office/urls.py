from django.urls import path

from outfall.office.api.routes import api
from outfall.office.web.apps import from_each_app

handler403 = "outfall.office.web.errors.forbidden"
handler404 = "outfall.office.web.errors.not_found"

urlpatterns = [path("api/v1/", api.urls)]
urlpatterns += [route for routes in from_each_app("urls", "urlpatterns") for route in routes]
