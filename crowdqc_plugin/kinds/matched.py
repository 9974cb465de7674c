"""How lists of marks are compared with gold and aggregated, whatever their shape."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

from crowdqc_plugin.aggregation.regions.comparing import count_matches
from crowdqc_plugin.aggregation.regions.consensus import consensus_of, voted
from crowdqc_plugin.aggregation.regions.findings import MARKS_PER_SLIP, Findings
from crowdqc_plugin.aggregation.regions.fit import fit_regions
from crowdqc_plugin.aggregation.regions.marks import Marks, class_entry, class_key, place_key
from crowdqc_plugin.aggregation.regions.shapes import Shapes
from crowdqc_plugin.answers import Answers, Column, Gold, Label
from crowdqc_plugin.kinds.base import Kind
from crowdqc_plugin.kinds.choice import Choice
from crowdqc_plugin.kinds.marked import Mark, Marked
from crowdqc_plugin.results import Consensus

SLIPS_HELP = f"One mistake is allowed for every {MARKS_PER_SLIP} in the gold answer."


def overlap_help(noun: str) -> str:
    return (
        f"How much a {noun} may differ from gold, as 1 minus their overlap (IoU): 0 needs an exact "
        f"match, and the default, 0.5, half. {SLIPS_HELP}"
    )


@dataclass(frozen=True)
class Matched(Marked):
    methods = ("auto", "majority")

    @property
    def limit(self) -> float:
        """The tolerance in force."""
        return 0.5 if self.tolerance is None else self.tolerance

    @abstractmethod
    def shapes(self, marks: Sequence[Mark]) -> Shapes: ...

    def matches(self, answer: Label, truth: Label) -> bool:
        """Every true mark is found, with its class and details, and nothing else, but for slips."""
        needed = max(len(answer), len(truth)) - len(truth) // MARKS_PER_SLIP
        if answer == truth or min(len(answer), len(truth)) < needed:
            return bool(answer == truth)
        marks = self.comparable([*answer, *truth])
        sort = Column.of((place_key(mark), class_key(mark)) for mark in marks).codes

        def agree(given: int, true: int) -> bool:
            said, wanted = (marks[at].get("details", {}) for at in (given, true))
            asked = ((kind, kind.form_control.name) for kind in self.details)
            return all(n in said and k.matches(said[n], wanted[n]) for k, n in asked if n in wanted)

        check = agree if self.details else None
        return count_matches(self.shapes(marks), sort, len(answer), self.limit, check) >= needed

    def comparable(self, marks: list[Mark]) -> list[Mark]:
        """The marks of one task, in one system of coordinates."""
        return marks

    def chance(self, truths: Sequence[Label]) -> float:
        """Someone who does not look either repeats another task's marks or submits none."""
        empty = sum(not truth for truth in truths)
        return max(super().chance(truths[:20]), empty / (len(truths) + 1))

    def aggregate(self, answers: Answers, gold: Gold, start: Consensus | None = None) -> Consensus:
        findings = self.find(answers, Marks.of(answers, gold))
        for kind in self.details:
            findings = _with_detail(kind, findings, answers)
        return consensus_of(findings, answers, self.in_order)

    def find(self, answers: Answers, marks: Marks) -> Findings:
        findings = fit_regions(answers, marks, self.shapes, self.limit, self.method == "majority")
        names = marks.name.values
        chosen: Sequence[int | None] = [0] * len(findings.things) if names else []
        if len(names) > 1:
            codes = replace(marks.name, values=range(len(names)))
            # The default for choices keeps some doubt on every label, which would add up here.
            vote = Choice(method="one-coin" if self.method == "auto" else self.method)
            findings, chosen = voted(findings, answers, codes, vote.aggregate)
        for thing, code in zip(findings.things, chosen, strict=False):
            thing |= class_entry(None if code is None else names[code])
        return findings


def _with_detail(kind: Kind, findings: Findings, answers: Answers) -> Findings:
    name = kind.form_control.name
    said = Column.of(mark.get("details", {}).get(name) for mark in findings.marks.entries)
    findings, labels = voted(findings, answers, said, kind.calibrated(said.values).aggregate)
    for thing, label in zip(findings.things, labels, strict=True):
        if label is not None:
            thing.setdefault("details", {})[name] = label
    return findings
