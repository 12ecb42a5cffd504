"""What each app adds to the whole, in a module of an agreed name.

`urls.urlpatterns`: its routes. `jobs.JOBS`: background jobs, each with the seconds between its runs.
`agenda.items(today)`: what falls due. `checks.problems()`: what `outfall check` finds wrong with its records.
"""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from django.conf import settings


@cache
def from_each_app(module: str, name: str) -> list[Any]:
    places = [f"{app}.{module}" for app in settings.INSTALLED_APPS if app.startswith("outfall.")]
    return [getattr(import_module(place), name) for place in places if find_spec(place)]
