"""Which rows must be billed together, because one's charge can depend on another's."""

from collections.abc import Hashable, Iterator, Sequence

from outfall.billing.ids import id_key
from outfall.billing.parcels import Parcel
from outfall.ordinance.keys import utility
from outfall.ordinance.rules import Rules


def accounts_bind(rules: Rules) -> bool:
    """Whether the parcels on one account affect each other's charges."""
    return (
        rules.optional(utility.ACCOUNT_ROUNDING) == "sum_then_round"
        or rules.optional(utility.BASE_PER) == "account"
    )


def _ties(row: Parcel, by_account: bool) -> Iterator[Hashable]:
    if row.master_id:
        yield id_key(row.master_id)
    if row.ground is not None:
        yield row.ground
    if by_account:
        yield from (("account", share.account) for share in row.accounts)


def families(rows: Sequence[Parcel], by_account: bool = False) -> dict[str, str]:
    """For each id key that is tied to another, the least key of its family."""
    parents: dict[str, str] = {}
    first: dict[Hashable, str] = {}

    def head(key: str) -> str:
        while parents.setdefault(key, key) != key:
            parents[key] = parents[parents[key]]
            key = parents[key]
        return key

    for row in rows:
        key = id_key(row.parcel_id)
        for tie in _ties(row, by_account):
            other = tie if isinstance(tie, str) else first.setdefault(tie, key)
            if other != key:
                low, high = sorted((head(key), head(other)))
                parents[high] = low
    return {key: head(key) for key in list(parents)}
