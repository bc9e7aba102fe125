"""The cells of a sheet as numbers and categories."""

import math
import re
import unicodedata

from spamnb.errors import DataError

Value = float | str

_MISSING = ("", "?")
# These could be the names of categories, so they mean "missing" only among numbers.
_MISSING_NUMBER = ("na", "n/a", "#n/a", "nan", "null")
_NUMBER = r"[-+]?(([1-9]\d{{0,2}}([{0} ']\d{{3}})+|\d+)([{1}]\d*)?|[{1}]\d+)(e[-+]?\d+)?"
_THOUSANDS_MARK = {".": ",", ",": "."}
# A column of "2", "3" and "more" holds categories; one with this many numbers is a measurement.
_MANY_NUMBERS = 20


def is_number(cell: str) -> bool:
    return any(_number(_plain(cell), mark) is not None for mark in ".,")


def parse_columns(
    path: str, columns: dict[str, dict[int, str]], delimiter: str
) -> dict[str, dict[int, Value]]:
    """Parse each column's cells, which are given by row number. Missing values are left out."""
    plain = {cell: _plain(cell) for cells in columns.values() for cell in set(cells.values())}
    numbers = _numbers(path, set(plain.values()), delimiter)
    return {
        name: _parse_column(path, name, {row: plain[cell] for row, cell in cells.items()}, numbers)
        for name, cells in columns.items()
    }


def _parse_column(
    path: str, name: str, cells: dict[int, str], numbers: dict[str, float]
) -> dict[int, Value]:
    distinct = set(cells.values())
    values = {numbers[cell] for cell in distinct if cell in numbers}
    words = distinct.difference(_MISSING, _MISSING_NUMBER) - numbers.keys()
    if values and not words:
        return {row: numbers[cell] for row, cell in cells.items() if cell in numbers}
    is_measurement = len(values) >= _MANY_NUMBERS or not all(map(float.is_integer, values))
    if is_measurement and len(values) > len(words):
        row = next(row for row, cell in cells.items() if cell in words)
        raise DataError(
            f"{path}, row {row}: {cells[row][:40]!r} is not a number like the rest of "
            f"column {name!r}; correct it or leave the cell empty."
        )
    return {row: cell for row, cell in cells.items() if cell not in _MISSING}


def _numbers(path: str, cells: set[str], delimiter: str) -> dict[str, float]:
    """The value of each cell that is a number, by the decimal mark that most of the file uses."""
    marks = ",." if delimiter == ";" else ".,"
    usual, other = (
        {cell: value for cell in cells if (value := _number(cell, mark)) is not None}
        for mark in marks
    )
    if len(other) > len(usual):
        return other
    if len(other) == len(usual) and (unclear := [cell for cell in usual if marks[1] in cell]):
        raise DataError(
            f"{path}: the {marks[1]!r} in {min(unclear)} may mark thousands or decimals; save the "
            f"sheet with no thousands separators and with {marks[0]!r} before decimals."
        )
    return usual


def _plain(cell: str) -> str:
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("\u2212", "-")
    return cell.strip().lower()


def _number(cell: str, decimal_mark: str) -> float | None:
    thousands_mark = _THOUSANDS_MARK[decimal_mark]
    if not re.fullmatch(_NUMBER.format(thousands_mark, decimal_mark), cell):
        return None
    number = float(re.sub(f"[{thousands_mark} ']", "", cell).replace(",", "."))
    return number if math.isfinite(number) else None
