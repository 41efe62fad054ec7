"""Who counts as being at the machine, and who is logged in."""

from unittest import mock

import aiohttp
import bcrypt
import pytest
from aiohttp import web
from aiohttp.test_utils import make_mocked_request
from click.testing import CliRunner

from airvane.__main__ import main
from airvane.base.errors import UserError
from airvane.export.gate import Gate
from airvane.settings import parse_settings

HASH = bcrypt.hashpw(b"secret", bcrypt.gensalt(4)).decode()
SETTINGS = f"""
listen: {{host: ops.example.com}}
access:
  users: {{alice: "{HASH}"}}
  proxy: {{header: X-User, from: 192.0.2.8}}
  trusted: 198.51.100.0/24
"""


@pytest.mark.parametrize(
    ("peer", "headers", "admitted_as"),
    [
        ("127.0.0.1", {}, None),
        ("::ffff:127.0.0.1", {"Origin": "http://localhost:9103"}, None),
        ("192.0.2.1", {"Host": "ops.example.com:9103"}, None),
        ("198.51.100.7", {"Host": "viewer:9103"}, None),
        ("192.0.2.8", {"X-User": "bob"}, "bob"),
        ("192.0.2.9", {"Authorization": aiohttp.encode_basic_auth("alice", "secret")}, "alice"),
        ("192.0.2.9", {"Authorization": aiohttp.encode_basic_auth("bob", "secret")}, "nobody"),
        ("192.0.2.9", {"Authorization": aiohttp.encode_basic_auth("alice", "x" * 99)}, "nobody"),
        ("192.0.2.9", {"X-User": "bob"}, "nobody"),
        ("192.0.2.8", {}, "nobody"),
        ("127.0.0.1", {"X-Forwarded-For": "192.0.2.9"}, "nobody"),
        ("127.0.0.1", {"Host": "192.0.2.1"}, "nobody"),
        ("127.0.0.1", {"Origin": "https://airvane.example.com"}, "nobody"),
        ("198.51.100.7", {"Host": "airvane.example.com"}, "nobody"),
    ],
)
async def test_a_request_is_admitted_by_where_it_is_from_or_by_its_login(peer, headers, admitted_as):
    transport = mock.Mock(get_extra_info={"peername": (peer, 1), "sockname": ("192.0.2.1", 9103)}.get)
    request = make_mocked_request("POST", "/", {"Host": "localhost:9103"} | headers, transport=transport)

    try:
        name = await Gate(parse_settings(SETTINGS)).admit(request.clone(remote=peer))
    except web.HTTPUnauthorized:
        name = "nobody"

    assert name == admitted_as


def test_the_settings_take_a_hash_from_the_command_and_never_show_a_plain_password():
    hashed = CliRunner().invoke(main, ["hash-password"], input="secret\nsecret\n").stdout.strip()

    assert bcrypt.checkpw(b"secret", parse_settings(f"access: {{users: {{a: '{hashed}'}}}}").access.users["a"].encode())
    with pytest.raises(UserError, match="hash-password") as refusal:
        parse_settings("access: {users: {a: hunter2}}")
    assert "hunter2" not in refusal.value.message
