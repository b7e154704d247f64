"""Spreadsheets of ready facts: each row is a statement, and no model reads it."""

from kb.documents.imports.sheets import Imported, import_facts

__all__ = ["Imported", "import_facts"]
