"""The console's files."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

STATIC = Path(__file__).parent / "static"

_CONSOLE_STYLES = [f"/console/styles/{name}.css" for name in ("shell", "board", "turns", "pages")]


def add_pages(app: FastAPI) -> None:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may call it plain text
    app.mount("/public", StaticFiles(directory=STATIC / "public"))
    app.mount("/console", StaticFiles(directory=STATIC / "console"))
    console_page = _page("/console/main.js", _CONSOLE_STYLES)
    login_page = _page("/public/login.js", ["/public/login.css"])

    @app.get("/", include_in_schema=False)
    async def console() -> HTMLResponse:
        return HTMLResponse(console_page)

    @app.get("/login", include_in_schema=False)
    async def login() -> HTMLResponse:
        return HTMLResponse(login_page)


def _page(script: str, styles: list[str]) -> str:
    links = "".join(f'<link rel="stylesheet" href="{path}">' for path in styles)
    return (STATIC / "page.html").read_text("utf-8").format(script=script, styles=links)
