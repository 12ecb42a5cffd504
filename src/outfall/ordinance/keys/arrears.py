"""The way of an unpaid charge to the tax roll."""
