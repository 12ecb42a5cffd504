from datetime import date

from django.db import models

from outfall.office.people.models import Versioned


class Parcel(Versioned):
    parcel_id = models.CharField(max_length=60, unique=True)
    address = models.CharField(max_length=200, blank=True)
    owner = models.CharField(max_length=200, blank=True)
    mailing_address = models.TextField(blank=True)
    extraterritorial = models.BooleanField(default=False)
    outline = models.JSONField(null=True)  # a GeoJSON point or polygon, in longitude and latitude

    def __str__(self) -> str:
        return self.parcel_id

    def added_sqft(self, after: date, until: date, leaving_out: str = "") -> int:
        counted = self.additions.filter(on__gt=after, on__lte=until, struck_out=False)
        return sum(
            addition.sqft for addition in counted if not leaving_out or addition.project != leaving_out
        )


class Addition(models.Model):
    """Impervious area added to a parcel. `project` names the project that recorded it, if one did."""

    parcel = models.ForeignKey(Parcel, models.PROTECT, related_name="additions")
    on = models.DateField()
    sqft = models.PositiveBigIntegerField()
    source = models.CharField(max_length=300)
    project = models.CharField(max_length=30, blank=True)
    struck_out = models.BooleanField(default=False)
