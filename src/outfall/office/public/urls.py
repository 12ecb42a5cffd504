from django.urls import path

from outfall.office.public import views

urlpatterns = [
    path("healthz", views.health, name="health"),
    path("public/", views.front, name="public"),
]
