"""Unpaid charges, on their way to the tax roll."""
