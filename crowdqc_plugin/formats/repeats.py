"""Which answer counts when a person answered a task more than once."""

import zlib
from collections.abc import Sequence

import numpy as np

from crowdqc_plugin.answers import Answers, Column, Flags, Floats, Gold, Ints
from crowdqc_plugin.formats.names import name_key
from crowdqc_plugin.formats.notes import Notes
from crowdqc_plugin.formats.numbers import times_in
from crowdqc_plugin.formats.sheets import Sheet
from crowdqc_plugin.kinds.base import Kind


def one_vote_each(
    kind: Kind, answers: Answers, rows: Ints, gold: Gold, sheet: Sheet, notes: Notes
) -> Ints:
    """Of `rows`, the ones that count, sorted by task and worker."""
    key = answers.task[rows].astype(np.int64) * len(answers.workers) + answers.worker[rows]
    order = np.argsort(key)
    rows, key = rows[order], key[order]
    again = key[1:] == key[:-1]
    if not again.any():
        return rows
    shared = np.flatnonzero(np.append(again, False) | np.append(False, again))
    repeats = answers.take(rows[shared])
    changed, serial = (times_in(sheet, name, notes) for name in ("changed", "serial"))
    clocks = (changed, answers.submitted, answers.started, serial)
    times = [clock[rows[shared]] for clock in clocks if clock is not None]
    order, counts, unclear = _rank_repeats(kind, repeats, key[shared], times, gold)
    if len(unclear):
        row = rows[shared][unclear[0]]
        notes.warn(
            f"{sheet.where(row)}: {answers.workers[answers.worker[row]]} gave this task different "
            f"answers, and no time says which is the latest. In each such case ({len(unclear):,}) "
            "only one counts, whatever the order of the rows. Give --time-column to choose."
        )
    rows[shared] = np.where(counts, rows[shared][order], -1)
    notes.leave_out("repeated", np.count_nonzero(~counts))
    return rows[rows >= 0]


def _rank_repeats(
    kind: Kind, repeats: Answers, key: Ints, times: Sequence[Floats], gold: Gold
) -> tuple[Ints, Flags, Ints]:
    """An order for the rows, which of them then count, and the rows that no time chose.

    The latest counts, but on gold the first. Row order is not time, so after that comes the
    answer given most often, and then a checksum of the label, which favours no class.
    """
    label = repeats.label.compact()
    checksum = np.array([zlib.crc32(name_key([v]).encode()) for v in label.values])[label.codes]
    slots = Column.of(map(kind.slot, label.values))
    # A slot is known by its least checksum, so that slots too have an order of their own.
    least = np.full(len(slots.values) + 1, 2**32)
    np.minimum.at(least, slots.codes[label.codes], checksum)
    slot = least[slots.codes[label.codes]]
    _, same, often = np.unique(
        np.unique(key, return_inverse=True)[1] << 32 | checksum,
        return_inverse=True,
        return_counts=True,
    )
    sign = np.where(np.isin(repeats.task, list(gold)), 1, -1)
    when = [np.nan_to_num(time * sign, nan=np.inf) for time in times]
    extras = [e for e in (repeats.seconds, repeats.confidence) if e is not None]
    order = np.lexsort((*extras, checksum, -often[same], *reversed(when), slot, key))

    def follows_like(*columns: Ints | Floats) -> Flags:
        alike = np.all([column[order][1:] == column[order][:-1] for column in columns], axis=0)
        return np.append(False, alike)

    counts = ~follows_like(key, slot)
    rivals = follows_like(key, slot, *when) & ~follows_like(checksum)
    first_of_group = np.flatnonzero(counts)[np.cumsum(counts) - 1]
    return order, counts, order[np.unique(first_of_group[rivals])]
