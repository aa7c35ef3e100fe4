import socket
from typing import Any

from annotator import demo
from annotator.management.commands import serve


class Command(serve.Command):
    help = "Load a study of fictional reports, start the server and print the logins."

    def prepare(self, listener: socket.socket) -> dict[str, Any]:
        self.stderr.write("Preparing the demonstration study.", style_func=str)
        return {"logins": [login._asdict() for login in demo.load_demo()]}

    def describe_entry(self, result: dict[str, Any]) -> list[str]:
        rows = [("Login name", "Password", "Role")]
        rows += [(login["name"], login["password"], login["role"]) for login in result["logins"]]
        widths = [max(len(row[column]) for row in rows) for column in (0, 1)]
        return ["\n".join(f"  {name:<{widths[0]}}  {word:<{widths[1]}}  {role}" for name, word, role in rows)]
