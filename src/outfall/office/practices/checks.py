from collections.abc import Iterator

from outfall.core.errors import InputError
from outfall.office.practices.funds import fund_of
from outfall.office.practices.models import FUNDS, Facility


def problems() -> Iterator[str]:
    for name, title in FUNDS.items():
        try:
            fund_of(name)
        except InputError as error:
            yield f"{title}: {error}"
    for facility in (found for found in Facility.objects.all() if found.facts.left_sqft < 0):
        yield f"{facility.name}: more of its capacity is given out than it has."
