from django.urls import path
from django.views.generic import RedirectView

from outfall.office.workbench.alone import views
from outfall.office.workbench.urls import DESIGNING

handler400 = "outfall.office.web.errors.bad_request"
handler403 = "outfall.office.web.errors.forbidden"
handler404 = "outfall.office.web.errors.not_found"
handler500 = "outfall.office.web.errors.failed"

urlpatterns = [
    *DESIGNING,
    path("", RedirectView.as_view(pattern_name="workbench")),
    path("enter/", views.enter, name="enter"),
    path("locked/", views.locked, name="locked"),
    path("workbench/<int:design_id>/ordinance/", views.choose_pack, name="design-pack"),
    path("workbench/<int:design_id>/save/", views.save, name="design-save"),
]
