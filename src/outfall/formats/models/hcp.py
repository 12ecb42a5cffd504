"""The syntax of a HydroCAD project: sections of keys, which remember what has been read from them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from outfall.core.errors import Fault, InputError
from outfall.formats.questions import Unread, plain_number, tidy

UNKNOWN = "It is not understood."
DISPLAY = "It only sets how HydroCAD shows the model."
_TOP_LEVEL = ("HYDROCAD", "EVENT", "NODE", "LANDUSE")


class NotUnderstood(Exception):
    """Why a section cannot be carried over. It is then listed whole."""


@dataclass
class Entry:
    key: str
    value: str
    read: bool = False
    reason: str = UNKNOWN
    matters: bool = True


@dataclass
class Section:
    """`label` is its place in its node, as `DEVICE 2`; it is empty for a section that stands alone."""

    name: str
    line: int
    label: str = ""
    entries: list[Entry] = field(default_factory=list)
    children: list["Section"] = field(default_factory=list)

    def _under(self, key: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.key.casefold() == key.casefold()]

    def peek(self, key: str) -> str:
        return next((entry.value for entry in self._under(key)), "")

    def text(self, key: str) -> str:
        """The first value. A repeat of the key stays unread."""
        for entry in self._under(key)[:1]:
            entry.read = True
        return self.peek(key)

    def texts(self, key: str) -> list[str]:
        for entry in self._under(key):
            entry.read = True
        return [entry.value for entry in self._under(key)]

    def optional(self, key: str, factor: float = 1) -> float | None:
        if not (text := self.text(key)):
            return None
        if (number := plain_number(text)) is None:
            raise NotUnderstood(f"{self._named(key)} is '{text[:40]}', which is not a number.")
        return tidy(number * factor)

    def number(self, key: str, factor: float = 1) -> float:
        if (number := self.optional(key, factor)) is None:
            raise NotUnderstood(f"{self._named(key)} is missing.")
        return number

    def _named(self, key: str) -> str:
        return f"{self.label} {key}".strip()

    def leave(self, key: str, reason: str, matters: bool = True) -> None:
        """List a key as not carried over."""
        for entry in self._under(key):
            entry.read, entry.reason, entry.matters = False, reason, matters

    def pass_over(self, reason: str, *keys: str) -> None:
        for key in keys:
            self.leave(key, reason, matters=False)

    def leave_whole(self, reason: str, matters: bool = True, but: tuple[str, ...] = ()) -> None:
        """List every key. Only the first is said to matter, so that one section is one thing to settle."""
        if not any(section.entries for section in (self, *self.children)):
            self.entries.append(Entry("", ""))
        entries = [e for section in (self, *self.children) for e in section.entries if e.key not in but]
        for number, entry in enumerate(entries):
            first = not number
            entry.read, entry.matters = False, matters and first
            entry.reason = reason if first or not matters else "It goes with what is listed above."

    def all(self, name: str) -> list["Section"]:
        return [child for child in self.children if child.name == name]

    def unread(self, node: str) -> Iterator[Unread]:
        for section in (self, *self.children):
            for e in (entry for entry in section.entries if not entry.read):
                key = section._named(e.key) or f"[{section.name}]"
                yield Unread(node, key, e.value, e.reason, e.matters)


def sections(text: str, where: str) -> list[Section]:
    """The sections that stand alone, each node with the sections that follow it."""
    top: list[Section] = []
    current: Section | None = None
    counts: dict[str, int] = {}
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if line.startswith("[") and line.endswith("]"):
            current = Section(line[1:-1].strip().upper(), number)
            if current.name in _TOP_LEVEL or not top or top[-1].name != "NODE":
                top.append(current)
                counts = {}
            else:
                counts[current.name] = counts.get(current.name, 0) + 1
                current.label = f"{current.name} {counts[current.name]}"
                top[-1].children.append(current)
        elif line and current:
            key, equals, value = line.partition("=")
            named = equals and key.strip()
            current.entries.append(
                Entry(key.strip(), value.strip()) if named else Entry(f"line {number}", line)
            )
        elif line and not line.startswith(("//", ";", "#")):
            problem = f"'{line[:60]}' comes before any section."
            raise InputError(
                Fault(f"{where}, line {number}", problem, "Save the project again from HydroCAD.")
            )
    return top
