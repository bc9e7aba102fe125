"""A real PostgreSQL of our own, on loopback, with its default limits."""

import os
import pwd
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

PASSWORD = "s3cret-of-the-ledger"


def programs():
    """The folder that has initdb, if there is one."""
    debians = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = debians[-1] if debians else shutil.which("initdb")
    return found and Path(found).parent


class Cluster:
    """Its role `spamnb` has a password, and no rights but to own its databases."""

    def __init__(self, folder, is_durable):
        self.folder, self._databases = folder, 0
        # PostgreSQL refuses to run as root.
        self._user = {} if os.geteuid() else {"user": "nobody"}
        if self._user:
            os.chown(folder, pwd.getpwnam("nobody").pw_uid, -1)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self._run("initdb", "-D", "data", "-N", "-E", "UTF8", "--locale=C", "-U", "admin")
        (folder / "data/pg_hba.conf").write_text("local all all trust\nhost all all samehost md5\n")
        with (folder / "data/postgresql.conf").open("a") as settings:
            settings.write(f"port = {self.port}\nlisten_addresses = '127.0.0.1'\n")
            settings.write(f"unix_socket_directories = '{folder}'\nfsync = {is_durable}\n")

    def _run(self, program, *arguments, **more):
        command = [programs() / program, *arguments]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, **self._user, **more)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    def start(self):
        self._run("pg_ctl", "-D", "data", "-l", "log", "-w", "start")

    def crash(self):
        """With no checkpoint, so that it has to recover."""
        self._run("pg_ctl", "-D", "data", "-m", "immediate", "-w", "stop")

    def sql(self, statements, database="postgres", role="admin"):
        where = ["-h", self.folder, "-p", str(self.port), "-U", role, "-d", database]
        text = self._run("psql", *where, "-qAt", "-v", "ON_ERROR_STOP=1", input=statements.encode())
        return text.splitlines()

    def new_database(self):
        """Gives its name and its URL."""
        self._databases += 1
        self.sql(f"CREATE DATABASE {(name := f'mail{self._databases}')} OWNER spamnb")
        return name, f"postgresql://spamnb:{PASSWORD}@127.0.0.1:{self.port}/{name}"


@contextmanager
def running(is_durable=False):
    with TemporaryDirectory(dir="/tmp") as folder:
        cluster = Cluster(Path(folder), is_durable)
        cluster.start()
        try:
            cluster.sql(f"CREATE ROLE spamnb LOGIN PASSWORD '{PASSWORD}'")
            cluster.database, cluster.url = cluster.new_database()
            yield cluster
        finally:
            if (cluster.folder / "data/postmaster.pid").exists():
                cluster.crash()
