"""Checks that the program reported exactly the drift that the generator planted."""

from fleet import key_of


class BenchError(Exception):
    """The run is void: a speed means nothing if the work was not done right."""


def planted(registries):
    """For each registry, its verdict and the kinds that are amiss."""
    return {
        each.key: ("drifted", [each.drifted_kind]) if each.drifted_kind else ("in-sync", [])
        for each in registries
    }


def found(entries):
    """The same from the entries of a report. The last for each registry counts."""
    return {key_of(entry): (entry["verdict"], kinds_amiss(entry)) for entry in entries}


def kinds_amiss(entry):
    return [obj["kind"] for obj in entry["objects"] if obj["action"] != "none"]


def check(entries, expected):
    actual = found(entries)
    wrong = sorted(key for key in expected | actual if expected.get(key) != actual.get(key))
    if wrong:
        key = wrong[0]
        raise BenchError(
            f"{len(wrong)} wrong verdicts: {'/'.join(key)} is {actual.get(key)}, "
            f"and should be {expected.get(key)}"
        )
