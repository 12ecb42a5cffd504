"""`outfall workbench`."""


def workbench() -> None:
    """Design a site in the browser, with no office to set up."""
