"""Choosing one of a file's channels or images, by its name or its index."""

from collections.abc import Sequence


def choose(choice: int | str, names: Sequence[str], kind: str) -> int:
    """The index that `choice` means. A number is an index, and a name may be in either case."""
    wanted = str(choice)
    if wanted.isdecimal() and int(wanted) < len(names):
        return int(wanted)
    for spelled in str, str.casefold:
        matches = [index for index, name in enumerate(names) if name and spelled(name) == spelled(wanted)]
        if len(matches) == 1:
            return matches[0]
    fault = f"several {kind}s" if matches else f"no {kind}"
    raise ValueError(f"it has {fault} {wanted!r}; choose from {listed(names)}")


def listed(names: Sequence[str]) -> str:
    if not any(names):
        return f"0 to {len(names) - 1}" if len(names) > 1 else "0"
    return ", ".join(f"{index} ({name})" if name else str(index) for index, name in enumerate(names))
