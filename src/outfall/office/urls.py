from django.urls import path

from outfall.office.api.routes import api
from outfall.office.web.apps import from_each_app

handler400 = "outfall.office.web.errors.bad_request"
handler403 = "outfall.office.web.errors.forbidden"
handler404 = "outfall.office.web.errors.not_found"
handler500 = "outfall.office.web.errors.failed"

urlpatterns = [path("api/v1/", api.urls)]
urlpatterns += [route for routes in from_each_app("urls", "urlpatterns") for route in routes]
