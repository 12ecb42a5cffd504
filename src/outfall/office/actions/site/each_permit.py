"""What happens once on a site, and counts under each of its permits."""

from typing import Any

from django import forms

from outfall.casework.events import PERMITS
from outfall.core.errors import InputError, refusal
from outfall.office.actions.action import Action
from outfall.office.base.people.models import User
from outfall.office.cases.permits.case_file import CaseFile


class ForEachPermit(Action):
    """Offers to record the same on the project's other permit."""

    def __init__(self, file: CaseFile, user: User, **options: Any) -> None:
        super().__init__(file, user, **options)
        cases = self.case.project.cases.filter(permit__in=PERMITS, settled=False).exclude(pk=self.case.pk)
        self.others = [other for other in map(CaseFile.of, cases) if not self.why_not(other, user)]
        if self.others:
            label = f"Record it on {' and '.join(other.case.label for other in self.others)} too"
            self.fields["each_permit"] = forms.BooleanField(label=label, required=False, initial=True)

    def run(self) -> None:
        super().run()
        for other in self.others if self.cleaned_data.get("each_permit") else ():
            other.case.refresh_from_db()
            same = type(self)(
                CaseFile.of(other.case), self.user, data={**dict(self.data.items()), "each_permit": ""}
            )
            try:
                if not same.is_valid():
                    raise refusal("Give every answer that it asks for.")
                same.run()
            except InputError as error:
                raise refusal(f"For {other.case.label}: {error} Or untick that permit.") from None
            self.afterword = " ".join(
                filter(None, (self.afterword, f"It is on {other.case.label} too.", same.afterword))
            )
