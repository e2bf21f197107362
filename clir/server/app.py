"""The HTTP application: routes, error replies and middleware."""

import os
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from clir.errors import InputError, ServiceError
from clir.server.guard import Guard
from clir.server.lanes import Busy
from clir.server.mtmonkey import add_mtmonkey_routes
from clir.server.roster import Roster
from clir.server.routes import add_search_routes, add_status_routes
from clir.server.service import Service
from clir.server.settings import BODY_BYTES, Settings
from clir.server.worker import Worker

PAGE = Path(__file__).with_name("page")


def create_app(settings: Settings, roster: Roster, is_local: bool, service: Service) -> ASGIApp:
    worker = Worker(settings, roster, service)
    api = FastAPI(
        title="clir",
        summary="Cross-lingual search and translation",
        version=version("clir-toolkit"),
        lifespan=worker.lifespan,
        # These pages load scripts from elsewhere, and traces would hold the query string.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},
        redirect_slashes=False,
        exception_handlers=dict.fromkeys(
            (RequestValidationError, InputError, ServiceError, Busy), _refuse
        ),
    )
    add_search_routes(api, worker)
    add_mtmonkey_routes(api, worker)
    add_status_routes(api, worker)
    api.get("/", include_in_schema=False)(_page)
    api.mount("/page", StaticFiles(directory=PAGE))

    api.add_middleware(RequestBodyLimitMiddleware, max_body_size=BODY_BYTES)
    hosts = {host.lower() for host in settings.allowed_hosts}
    key = os.environ.get("CLIR_API_KEY", "")
    api.add_middleware(Guard, worker.metrics, key, hosts if hosts or is_local else None)
    if settings.cors:
        api.add_middleware(
            CORSMiddleware,
            allow_origins=[origin.rstrip("/") for origin in settings.cors],
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "X-API-Key"],
        )
    return api


async def _page() -> Response:
    return FileResponse(PAGE / "index.html")


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        problems = (f"{problem['loc'][1]}: {problem['msg']}" for problem in error.errors())
        return JSONResponse({"detail": "; ".join(problems)}, 422)
    if isinstance(error, Busy):
        return JSONResponse({"detail": str(error)}, 503, {"Retry-After": "1"})
    return JSONResponse({"detail": str(error)}, 502 if isinstance(error, ServiceError) else 422)
