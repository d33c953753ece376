"""A table of measures, to look at and to save."""

import csv
from pathlib import Path
from typing import Any

import numpy as np
from qtpy.QtCore import QAbstractTableModel, Qt

from ..io.drafts import replacing
from ..results.tables import Table


class TableModel(QAbstractTableModel):
    """It formats only the cells in sight, so any number of objects will do."""

    def __init__(self, table: Table) -> None:
        super().__init__()
        self.table, self._names = table, list(table)

    def rowCount(self, parent: Any = None) -> int:
        return len(self.table["label"])

    def columnCount(self, parent: Any = None) -> int:
        return len(self._names)

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        value = self.table[self._names[index.column()]][index.row()]
        return f"{value:.6g}" if isinstance(value, np.floating) else str(value)

    def headerData(
        self, section: int, orientation: Any, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        is_name = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._names[section] if is_name else None


def save_table(table: Table, path: Path) -> None:
    with replacing(path, overwrite=True) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(table)
        writer.writerows(zip(*(column.tolist() for column in table.values()), strict=True))
