"""The published plan as an in-memory index, for a `Campaign`."""

from bisect import bisect_left, insort
from collections.abc import Container, Hashable, Set
from heapq import nlargest
from itertools import filterfalse, islice

from crowdqc_plugin.budget.stream import SHORTLIST

_SCAN = 30
"""Passing over this many queued tasks takes about as long as ranking one."""


class WorkQueue:
    """The tasks that still want an answer, by priority and then in the order they were given."""

    def __init__(self, size: int, priority: float, wanted: int) -> None:
        self.priority = [priority] * size
        self._room = [wanted] * size
        # Best last, where a list is cheap to change.
        self._open = list(reversed(range(size)))
        self._passed: dict[Hashable, tuple[float, int]] = {}
        """For each person, a place above which they have had every open task."""

    def _place(self, task: int) -> tuple[float, int]:
        return self.priority[task], -task

    def publish(self, changes: list[tuple[int, float, int]]) -> None:
        """Set the priority of some tasks, and how many answers each may still be handed out for."""
        rebuild = 8 * len(changes) > len(self._open)
        for task, priority, room in changes:
            if not rebuild:
                self.adjust(task, -self._room[task])
            self.priority[task] = priority
            if rebuild:
                self._room[task] = room
            else:
                self.adjust(task, room)
        if rebuild:
            tasks = {*self._open, *(task for task, _, _ in changes)}
            self._open = sorted((task for task in tasks if self._room[task] > 0), key=self._place)
            self._passed.clear()

    def adjust(self, task: int, change: int) -> None:
        """Take an answer from a task's allowance, or give one back."""
        was_open = self._room[task] > 0
        self._room[task] += change
        if was_open and self._room[task] <= 0:
            del self._open[bisect_left(self._open, self._place(task), key=self._place)]
        elif not was_open and self._room[task] > 0:
            insort(self._open, task, key=self._place)
            self._passed.clear()

    def shortlist(self, person: Hashable, had: Container[int], among: Set[int] | None) -> list[int]:
        """The best open tasks that this person has not had, best first."""
        if among is not None and len(self._open) <= _SCAN * len(among):
            listed = filter(among.__contains__, reversed(self._open))
            return list(islice(filterfalse(had.__contains__, listed), SHORTLIST))
        if among is not None:
            allowed = [task for task in among if self._room[task] > 0 and task not in had]
            return nlargest(SHORTLIST, allowed, key=self._place)
        end = len(self._open)
        if person in self._passed:
            end = min(end, bisect_left(self._open, self._passed[person], key=self._place) + 1)
        best: list[int] = []
        for position in reversed(range(end)):
            if self._open[position] not in had:
                best.append(self._open[position])
                if len(best) == SHORTLIST:
                    break
        if self._open:
            self._passed[person] = self._place(best[0] if best else self._open[0])
        return best
