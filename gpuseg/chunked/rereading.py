"""A second reading of a Dask array, which holds no chunk of the first in memory."""

from collections.abc import Hashable
from typing import Any

import dask.array as da
from dask.base import tokenize
from dask.core import flatten, istask, subs
from dask.highlevelgraph import HighLevelGraph
from dask.optimization import cull
from dask.task_spec import Alias, GraphNode


def read_again(array: da.Array, label: Hashable) -> da.Array:
    """The same values from tasks of their own. Dask's `clone` leaves `Task` objects tied to the originals."""
    token, outputs = tokenize(array, label), list(flatten(array.__dask_keys__()))
    tasks, needs = cull(array.dask.cull(set(outputs)).to_dict(), outputs)
    # Data, and chunks that a cluster has persisted, stay shared.
    renamed = {
        key: (f"{key[0]}-{token}", *key[1:]) if isinstance(key, tuple) else f"{key}-{token}"
        for key, task in tasks.items()
        if istask(task) or set(needs[key]) - {key}
    }
    copies: dict[Any, Any] = {
        new: _rewired(tasks[old], new, {need: renamed[need] for need in needs[old] if need in renamed})
        for old, new in renamed.items()
    }
    name = f"again-{token}"
    copies |= {(name, *key[1:]): Alias((name, *key[1:]), renamed.get(key, key)) for key in outputs}
    sources: list[Any] = [array]
    return da.Array(HighLevelGraph.from_collections(name, copies, sources), name, array.chunks, meta=array)


def _rewired(task: Any, key: Any, needs: dict[Any, Any]) -> Any:
    """Dask's tasks are objects or tuples."""
    if isinstance(task, GraphNode):
        return task.substitute(needs, key=key)
    for old, new in needs.items():
        task = subs(task, old, new)
    return task
