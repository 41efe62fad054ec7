"""A migrated database for a test's Airflow, made from a cached copy."""

import contextlib
import hashlib
import secrets
import sqlite3

from airvane.tools.demo.building import built_once


class Sqlite:
    def __init__(self, path):
        self._path = path

    def execute(self, sql):
        with contextlib.closing(sqlite3.connect(self._path, timeout=60)) as database:
            database.executescript(sql)

    def query(self, sql):
        """Rows, as dictionaries."""
        with contextlib.closing(sqlite3.connect(self._path, timeout=60)) as database:
            database.row_factory = sqlite3.Row
            return [dict(row) for row in database.execute(sql)]


def create_postgres_tables(home, postgres):
    def build(folder):
        home.run("db", "migrate")
        (folder / "dump.sql").write_text(postgres.dump(), encoding="utf-8")

    cached = built_once(home.installation.folder / "postgres", "creating Airflow's tables", build)
    if not postgres.query("SELECT 1 FROM pg_tables WHERE tablename = 'dag'"):
        postgres.execute((cached / "dump.sql").read_text(encoding="utf-8"))


def add_fab_users(database, passwords):
    """Once the web server has made the roles. `airflow users create` would take seconds for each user."""
    for number, (name, password) in enumerate(passwords.items(), 1):
        salt = secrets.token_hex(8)
        # One round, because basic auth hashes the password again for every request.
        digest = hashlib.pbkdf2_hmac("sha256", password.encode(), salt.encode(), 1).hex()
        stored = f"pbkdf2:sha256:1${salt}${digest}"
        database.execute(f"""
            INSERT INTO ab_user (id, username, first_name, last_name, email, active, password)
            VALUES ({number}, '{name}', '{name}', '{name}', '{name}@example.com', true, '{stored}');
            INSERT INTO ab_user_role (id, user_id, role_id)
            SELECT {number}, {number}, id FROM ab_role WHERE name = '{name.title()}';
        """)
