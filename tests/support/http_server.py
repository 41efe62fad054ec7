"""An aiohttp application, served as Airvane serves its own."""

import contextlib
import socket

import aiohttp

from airvane.base.http_server import serving


@contextlib.asynccontextmanager
async def port_of(application, links=()):
    listener = socket.create_server(("127.0.0.1", 0), backlog=socket.SOMAXCONN)
    listener.setblocking(False)
    async with serving(application, [listener], lambda: links):
        yield listener.getsockname()[1]


@contextlib.asynccontextmanager
async def client_of(application, links=()):
    async with port_of(application, links) as port, aiohttp.ClientSession(f"http://127.0.0.1:{port}") as client:
        yield client
