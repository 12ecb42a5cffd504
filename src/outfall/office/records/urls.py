from django.urls import path

from outfall.office.records import views

urlpatterns = [path("audit/", views.audit_log, name="audit")]
