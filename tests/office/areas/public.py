from tests.office.routes import table

PAGES = table({"anyone": "health public"})
UNSEEN = {"health"}


def parts():
    return {}
