"""Edits a site as plain data, which may be unfinished or wrong. Nothing here touches the database."""
