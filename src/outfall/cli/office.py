"""The commands that run and safeguard an office."""

import tempfile
import webbrowser
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from outfall.cli.options import AsJson, Exit
from outfall.cli.output import emit, say, tell
from outfall.core.errors import Fault, InputError

LOOPBACK = "127.0.0.1"
Data = Annotated[Path | None, typer.Option("--data", metavar="DIR", help="The office's data folder.")]
Port = Annotated[int, typer.Option(min=0, max=65_535, help="The port to listen on.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")]
Url = Annotated[
    str | None, typer.Option(envvar="OUTFALL_URL", help="The address that people use, for links.")
]


def _announce(what: str, address: str, no_browser: bool, as_json: bool) -> None:
    if as_json:
        emit({"url": address})
    else:
        say(f"{what} {address}\nPress Ctrl+C to stop.")
    print(end="", flush=True)
    if not no_browser:
        webbrowser.open(address)


def demo(
    data: Data = None, port: Port = 8000, no_browser: NoBrowser = False, as_json: AsJson = False
) -> None:
    """Open an invented village in the browser. Without --data, nothing is kept."""
    from outfall.office import server
    from outfall.office.folder import Folder

    with ExitStack() as stack:
        listener = stack.enter_context(server.listen(LOOPBACK, port))
        url = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
        folder = Folder.at(
            data or Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        )
        if not folder.database.exists():
            folder.create()
            folder.demo_mark.touch()
        elif not folder.demo_mark.exists():
            raise InputError(
                Fault(str(folder.path), "A real office is here.", "Leave out --data, or run `outfall serve`.")
            )
        stack.enter_context(folder.alone())
        server.open_office(folder, url)
        server.migrate(folder)
        from outfall.office.demo.village import build_if_empty

        tell("Building the invented village...")
        build_if_empty()
        _announce("The demo is at", f"{url}/", no_browser, as_json)
        server.serve(listener)


def init(data: Data = None, as_json: AsJson = False) -> None:
    """Make the data folder for a new office."""
    from outfall.office import server
    from outfall.office.folder import Folder

    folder = Folder.at(data)
    folder.create()
    server.open_office(folder)
    server.migrate(folder)
    if as_json:
        emit({"data": folder.path})
    else:
        where = f' --data "{data}"' if data else ""
        say(f"Made an office in {folder.path}.\nNext run `outfall serve{where}`. It opens the set-up pages.")


def serve(
    data: Data = None,
    port: Port = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = LOOPBACK,
    url: Url = None,
    no_browser: NoBrowser = False,
    as_json: AsJson = False,
) -> None:
    """Run the office, with its mail, reminders and daily backup."""
    from outfall.office import server
    from outfall.office.folder import Folder

    folder = Folder.at(data)
    folder.require()
    if folder.demo_mark.exists():
        raise InputError(
            Fault(str(folder.path), "This is a demo, which anyone can sign in to.", "Run `outfall demo`.")
        )
    if host not in (LOOPBACK, "localhost", "::1") and not url:
        raise InputError(Fault("--host", "Other computers need an address to use.", "Give --url too."))
    with folder.alone(), server.listen(host, port) as listener:
        local = f"[{host}]" if ":" in host else host
        url = server.check_url(url or f"http://{local}:{listener.getsockname()[1]}")
        server.open_office(folder, url)
        server.migrate(folder)
        from outfall.office.people.accounts import setup_link
        from outfall.office.people.models import User

        if User.objects.exists():
            _announce("The office is at", f"{url}/", no_browser, as_json)
        else:
            _announce("To make the first account, open", setup_link(), no_browser, as_json)
        server.serve(listener)


def password(
    email: Annotated[str, typer.Argument(help="The account's address.")],
    data: Data = None,
    url: Url = None,
    as_json: AsJson = False,
) -> None:
    """Print a link that sets an account's password, for when no administrator can sign in."""
    from outfall.office import server
    from outfall.office.folder import Folder

    folder = Folder.at(data)
    folder.require()
    server.open_office(folder, url and server.check_url(url))
    from outfall.office.people.accounts import password_link
    from outfall.office.people.models import User
    from outfall.office.records.audit import log, name_of

    if (user := User.objects.filter(email=email.strip().lower(), is_active=True).first()) is None:
        raise InputError(Fault(email, "No account that may sign in has this address."))
    log(None, "Gave a password link from the command line", name_of(user))
    if as_json:
        emit({"url": password_link(user)})
    else:
        say(f"With the office running, open this within a day: {password_link(user)}")


def backup(
    file: Annotated[Path, typer.Argument(help="The zip file to write.")],
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Take a consistent copy of everything, even while the office runs."""
    from outfall.office.backup import write_backup
    from outfall.office.folder import Folder

    count = write_backup(Folder.at(data), file)
    if as_json:
        emit({"backup": file, "files": count})
    else:
        say(f"Backed up the database and {count} stored files to {file}. Keep it private.")


def restore(
    file: Annotated[Path, typer.Argument(help="The backup.")], data: Data = None, as_json: AsJson = False
) -> None:
    """Verify a backup, then put it in place. What was there is moved aside."""
    from outfall.office import backup as backups
    from outfall.office.folder import Folder

    folder = Folder.at(data)
    aside = backups.restore(file, folder)
    if as_json:
        emit({"data": folder.path, "moved_aside": aside})
    else:
        say(
            f"Verified and restored to {folder.path}."
            + (f" What was there is now in {aside}." if aside else "")
        )


def check(data: Data = None, as_json: AsJson = False) -> None:
    """Verify the database, every stored file and the audit log."""
    from outfall.office.backup import problems
    from outfall.office.folder import Folder

    folder = Folder.at(data)
    folder.require()
    found = list(problems(folder))
    if as_json:
        emit({"ok": not found, "problems": found})
    else:
        say("\n".join(found) or "The database, the stored files and the audit log are whole.")
    raise typer.Exit(Exit.NOT_MET if found else Exit.DONE)


COMMANDS = (demo, init, serve, backup, restore, check, password)
