from pathlib import Path
from typing import Annotated, Literal

import typer

from outfall.cli.options import AsJson
from outfall.cli.output import emit, say
from outfall.cli.overwriting import refuse_overwriting


def schema(
    of: Annotated[Literal["site", "pack"], typer.Argument(metavar="site|pack", help="The kind of file.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write it here.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print the JSON Schema of site files or of packs, for an editor or another program."""
    from outfall.core.text import write_text
    from outfall.library.schemas import pack_schema, schema_text, site_schema

    document = site_schema() if of == "site" else pack_schema()
    if out is None:
        emit(document)
        return
    refuse_overwriting(out)
    write_text(out, schema_text(document))
    emit({"file": out}) if as_json else say(f"Wrote {out}.")
