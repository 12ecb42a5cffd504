"""Follows an office's links as a person would, and reads what each page shows."""

import csv
import html
import io
import re
from collections import Counter
from urllib.parse import urljoin, urlsplit

from django.urls import resolve

from tests.office.support.people import client_of

_UNREAD = re.compile(r"<(script|style|svg|code|textarea|pre)\b.*?</\1>|<[^>]+>", re.S)
_NOT_FOLLOWED = re.compile(r"/static/|/api/|download=|\.svg|/export|/record/|/audit/|/settings/value/")
# Names from the code, and words that only its writers use.
OUR_OWN_WORDS = re.compile(
    r"\b(?:[Pp]acks?|[Mm]end(?:ed|s)?|Made|[a-z]+_[a-z_]+|munis-\S+|text held)\b|\w=\w|\$[\d.,]+\.\.\."
)


def words_of(page):
    return " ".join(html.unescape(_UNREAD.sub(" ", page)).split())


def crawl(role, start="/", each=2):
    """Each page's address, status and words. Of pages that differ only by a number, it opens the first few."""
    client, left, seen, opened = client_of(role), [start], {start}, Counter()
    while left:
        address = left.pop(0)
        match = resolve(urlsplit(address).path)
        kind = (match.url_name, *(part for part in match.kwargs.values() if isinstance(part, str)))
        opened[kind] += 1
        if opened[kind] > each:
            continue
        client_of(None)  # which forgets the processor time that the pages have taken
        response = client.get(address, follow=True)
        if response.streaming or not response["Content-Type"].startswith("text/html"):
            response.close()
            continue
        yield address, response.status_code, words_of(response.text)
        for link in re.findall(r'<a\b[^>]*\bhref="([/?][^"#]*)', response.text):
            following = urljoin(address, html.unescape(link))
            if following not in seen and not _NOT_FOLLOWED.search(following):
                seen.add(following)
                left.append(following)


def sheet(address, role="director", **asked):
    content = client_of(role).get(address, {"download": "csv", **asked}).getvalue()
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
