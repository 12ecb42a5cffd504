from datetime import date

import pytest

from outfall.documents import pdf
from tests.documents.test_review_report import pages

LAST = "The last condition."
ENDINGS = {
    "numbered": [pdf.numbered([(1, "The first."), (2, LAST)]), pdf.paragraph("Under section 5.")],
    "permit": [pdf.numbered([(1, LAST)]), pdf.qr_code("https://example.invalid/", "Scan it.")],
    "bullets": [pdf.bullets(["The first.", LAST])],
    "paragraph": [pdf.paragraph(LAST)],
    "table": [pdf.table(["What"], [1], [[LAST]])],
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_signature_shares_its_page_with_the_end_of_what_it_signs(ending):
    """The letter grows by less than the signature's height at a time, until its end has crossed the page's."""
    counts = set()
    for lines in range(26, 51, 4):
        blocks = [pdf.paragraph("A line.\n" * lines), *ENDINGS[ending], pdf.signature("Director", "It acts.")]
        text = pages(pdf.render("Permit", date(2026, 5, 4), "", blocks, pdf.letterhead("Village", [])))
        assert (LAST in text[-1], "Director" in text[-1], "".join(text).count(LAST)) == (True, True, 1)
        counts.add(len(text))
    assert counts == {1, 2}
