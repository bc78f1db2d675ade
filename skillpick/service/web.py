"""The web page: plain files, which call the same API as anyone else."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Response
from starlette.responses import RedirectResponse

api = APIRouter(include_in_schema=False)

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {file.name: file for file in (Path(__file__).parent / "page").iterdir() if file.suffix in _TYPES}
_HEADERS = {
    # With Trusted Types required and none defined, the browser itself refuses to make markup of any text.
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


@api.get("/")
async def page() -> Response:
    return await page_file("index.html")


@api.get("/page/{name}")
async def page_file(name: str) -> Response:
    if not (file := _FILES.get(name)):
        raise HTTPException(404, "the page has no such file.")
    return Response(file.read_bytes(), headers=_HEADERS, media_type=_TYPES[file.suffix])


@api.get("/docs")
async def documentation() -> Response:
    return RedirectResponse("./#api")
