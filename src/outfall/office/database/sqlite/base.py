"""Django's SQLite backend, refusing what PostgreSQL could not hold."""

from typing import Any

from django.db.backends.sqlite3 import base, operations

from outfall.office.database.guards import storable_json, storable_only


class DatabaseOperations(operations.DatabaseOperations):
    def adapt_json_value(self, value: Any, encoder: Any) -> str:
        return storable_json(super().adapt_json_value(value, encoder))


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.execute_wrappers.append(storable_only)

    def only_read(self) -> None:
        """From now on a transaction sees one moment, and holds up no change."""
        self.settings_dict["OPTIONS"] |= {
            "transaction_mode": "DEFERRED",
            "init_command": "PRAGMA query_only=1",
        }
