from django.urls import path

from outfall.office.guarantees import views

urlpatterns = [path("cases/guarantees/", views.guarantees, name="guarantees")]
