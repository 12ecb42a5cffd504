from collections.abc import Iterator

from outfall.office.arrears.certifying import digest_of, taken_off, with_corrections
from outfall.office.arrears.models import Certification, Item, standing_notices


def _problems() -> Iterator[str]:
    for certification in Certification.objects.order_by("pk"):
        if digest_of(certification.items.all()) != certification.digest:
            yield f"The items of tax-roll certification {certification.pk} have changed since it was made."
    unnoticed = Item.objects.filter(kind="utility").exclude(debt__in=standing_notices().values("debt"))
    for item in unnoticed.order_by("pk"):
        yield f"Arrears on parcel {item.parcel_number} are certified with no notice."
    for item in with_corrections(Item.objects.all()):
        if taken_off(item) > item.total_cents:
            yield f"Corrections take more off parcel {item.parcel_number} than was certified."


def problems() -> list[str]:
    return list(_problems())
