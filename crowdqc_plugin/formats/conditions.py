"""Which questions the editor shows, given what has been chosen (`visibleWhen`)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from crowdqc_plugin.formats.controls import Control, attributes_of


@dataclass(frozen=True)
class _Condition:
    sources: tuple[str, ...]
    """The controls that it looks at."""
    values: frozenset[str]
    """One of these must be chosen; empty if any will do."""
    wanted: bool


@dataclass(frozen=True)
class Visibility:
    conditions: Mapping[str, Sequence[_Condition]]
    """For each conditional control, by name."""

    @classmethod
    def of(cls, controls: Sequence[Control]) -> Self:
        found = {control.name: _conditions(control, controls) for control in controls}
        return cls({name: conditions for name, conditions in found.items() if conditions})

    def shows(
        self, name: str, items: Mapping[str, Sequence[Any]], path: tuple[str, ...] = ()
    ) -> bool:
        """`items` has the result items of each control whose state is known.

        A condition on any other control is taken to hold.
        """
        if name in path:
            return True
        for condition in self.conditions.get(name, ()):
            known = [source for source in condition.sources if source in items]
            shown = (source for source in known if self.shows(source, items, (*path, name)))
            chosen = {value for source in shown for value in _chosen(items[source])}
            met = bool(chosen & condition.values if condition.values else chosen)
            if known and met != condition.wanted:
                return False
        return True


def _conditions(control: Control, controls: Sequence[Control]) -> list[_Condition]:
    conditions = []
    for settings in map(attributes_of, (control.element, *control.ancestors)):
        when, named = settings.get("visiblewhen"), settings.get("whentagname")
        if when in ("choice-selected", "choice-unselected"):
            # With no tag named, the editor looks for any choice at all.
            values = settings.get("whenchoicevalue", "") if named else ""
            sources = [c for c in controls if (c.name == named if named else c.tag == "Choices")]
        elif not when and (values := settings.get("whenchoicevalue", "")):
            sources = [c for c in controls if c.tag == "Choices"]
        elif control.flag("perregion") and (values := settings.get("whenlabelvalue", "")):
            sources = [c for c in controls if c.tag.endswith("Labels")]
        else:
            continue
        spelt = {c.aliases.get(v, v) for c in sources for v in values.split(",") if v}
        names = tuple(c.name for c in sources if c is not control)
        conditions.append(_Condition(names, frozenset(spelt), when != "choice-unselected"))
    return conditions


def holds_classes(key: str) -> bool:
    """Whether this key of an item's `value` lists classes, or paths of them."""
    return key in ("choices", "taxonomy") or key.endswith("labels")


def _chosen(items: Iterable[Any]) -> Iterable[str]:
    for item in items:
        value = item.get("value")
        for key, names in value.items() if isinstance(value, dict) else ():
            if holds_classes(key) and isinstance(names, list):
                yield from (str(n[-1] if isinstance(n, list) and n else n) for n in names)
