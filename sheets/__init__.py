"""Tables as people save them: CSV with any common separator, or xlsx, with titles and empty rows."""

from sheets.pages import SheetError
from sheets.reading import Row, Table, read
from sheets.writing import write

__all__ = ["Row", "SheetError", "Table", "read", "write"]
