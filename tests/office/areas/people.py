from tests.office.people import person
from tests.office.routes import EVERYONE, table

PAGES = table(
    {
        "anyone": "sign-in demo-sign-in sign-out register first-account forgot-password set-password",
        EVERYONE: "account change-password revoke-token",
        "administrator": "people add-person person reset-person",
    }
)
UNSEEN = {"demo-sign-in", "sign-out", "revoke-token", "reset-person", "first-account", "set-password"}
MAY_BE_ABSENT = {"revoke-token"}


def parts():
    return {"user_id": person("other").pk, "token_id": 999, "role": "director", "code": "wrong"}
