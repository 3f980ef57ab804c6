"""Users' text in a CSV file, where a spreadsheet must not take it for a formula."""

_NEEDS_A_GUARD = ("=", "+", "-", "@", "'", "\t", "\r")


def guarded(text: str) -> str:
    return f"'{text}" if text.startswith(_NEEDS_A_GUARD) else text


def unguarded(cell: str) -> str:
    return cell.removeprefix("'")


def csv_cell(text: str) -> str:
    """Semicolons are quoted too, since some spreadsheets split on them."""
    cell = guarded(text)
    return '"{}"'.format(cell.replace('"', '""')) if any(mark in cell for mark in ',;"\t\r\n') else cell
