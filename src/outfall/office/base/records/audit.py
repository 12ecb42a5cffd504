"""Every change is saved through `record`, so that it and its log entry share one transaction."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from django.db import models, transaction

from outfall.core.plain import plain
from outfall.office.base.people.models import User, Versioned
from outfall.office.base.records.models import AuditEntry
from outfall.office.runtime import audit_chain, clock
from outfall.office.runtime.database import bulk

M = TypeVar("M", bound=models.Model)
NOBODY = "Outfall"  # the actor of what no signed-in person did


def name_of(item: models.Model) -> str:
    return f"{item._meta.label_lower}:{item.pk}"


def state_of(item: models.Model) -> str:
    """Secrets are left out. A model lists them in `unlogged`."""
    left_out = getattr(item, "unlogged", ())
    values: dict[str, Any] = {
        f.attname: getattr(item, f.attname) for f in item._meta.fields if f.name not in left_out
    }
    return json.dumps(plain(values), sort_keys=True)


def _log_all(actor: User | None, action: str, changes: Iterable[tuple[str, str]]) -> None:
    """Each change is a record's name and its state."""
    who, at, entries = f"{actor.name} <{actor.email}>" if actor else NOBODY, clock.now().isoformat(), []
    with transaction.atomic(savepoint=False):
        digest = AuditEntry.objects.order_by("-pk").values_list("digest", flat=True).first() or ""
        for name, state in changes:
            values = (at, who, action[:200], name, state)
            digest = audit_chain.digest(digest, values)
            entries.append(dict(zip(audit_chain.FIELDS, values, strict=True), digest=digest))
        bulk.inserting(AuditEntry, entries).run()


def log(actor: User | None, action: str, record: str = "", state: str = "{}") -> None:
    _log_all(actor, action, [(record, state)])


def record_new(actor: User | None, action: str, items: Sequence[M]) -> None:
    """Saves many new records of one model, each with its own entry, in a few statements."""
    if not items:
        return
    for item in items:
        if isinstance(item, Versioned):
            item.version = 1
    with transaction.atomic():
        type(items[0])._default_manager.bulk_create(items, 500)
        _log_all(actor, action, ((name_of(item), state_of(item)) for item in items))


def record(actor: User | None, action: str, item: M) -> M:
    with transaction.atomic():
        if isinstance(item, Versioned):
            item.version += 1
        item.save()
        item.refresh_from_db()  # so that the log holds the values as they are stored
        log(actor, action, name_of(item), state_of(item))
    return item


def last_change(item: models.Model) -> AuditEntry | None:
    return AuditEntry.objects.filter(record=name_of(item)).order_by("-pk").first()


def token_digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
