"""The annual report, and the export of all records."""
