"""Listening, slow and broken clients, and stopping."""

import os
import signal
import stat
import zlib

import pytest

from tests.serve.running import HAM, SPAM, read_all, request, serving

CHECK = request("CHECK", SPAM)
IS_SPAM = b"Spam: True"


def with_limits(**values):
    return f"from spamnb.serve import server; vars(server).update({values})"


def test_the_socket_is_for_its_user_alone_and_is_removed(serve):
    server = serve(prelude="import os; os.umask(0)")
    assert stat.S_IMODE(os.stat(server.address).st_mode) == 0o600
    server.process.terminate()
    assert server.process.wait() == 0
    assert not os.path.exists(server.address)


def test_the_socket_of_a_killed_server_is_taken_over_but_not_a_live_one(spamnb, trained, tmp_path):
    arguments = ("--socket", tmp_path / "s", "--model", trained)
    with serving(*arguments) as first:
        assert b"another server" in spamnb("serve", *arguments, status=69).stderr
        assert first.verdict(SPAM) == "spam"
        first.process.kill()
    with serving(*arguments) as second:
        assert second.verdict(SPAM) == "spam"


def test_a_file_is_never_replaced_by_the_socket(spamnb, tmp_path):
    (tmp_path / "mail").write_bytes(HAM)
    assert b"not a socket" in spamnb("serve", "--socket", tmp_path / "mail", status=73).stderr
    assert (tmp_path / "mail").read_bytes() == HAM


@pytest.mark.parametrize("name", ["missing/s", "s" * 200], ids=["no folder", "too long"])
def test_a_socket_that_cannot_be_made(spamnb, tmp_path, name):
    assert b"cannot make" in spamnb("serve", "--socket", tmp_path / name, status=73).stderr


@pytest.mark.parametrize("address", ["0.0.0.0:7830", "[::]:7830", "192.0.2.1:7830"])
def test_an_address_beyond_loopback_is_refused(address, monkeypatch):
    from spamnb.errors import UsageError
    from spamnb.serve import listeners

    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("tried to bind"))
    with pytest.raises(UsageError, match="--allow-remote"):
        listeners.tcp(address, allow_remote=False)


@pytest.mark.parametrize(
    "arguments",
    [(), ("--listen", "127.0.0.1"), ("--listen", "127.0.0.1:70000"), ("--listen=x", "--socket=s")],
)
def test_it_needs_one_clear_place_to_listen(spamnb, arguments):
    assert spamnb("serve", *arguments, status=64).stderr.count(b"\n") == 1


def test_a_port_in_use(serve, spamnb):
    taken = serve("--listen", "127.0.0.1:0").address
    assert b"in use" in spamnb("serve", "--listen", taken, status=69).stderr


def test_a_compressed_message(server):
    compressed = request("PROCESS", zlib.compress(SPAM), "Compress: zlib")
    assert server.send(compressed) == server.send(request("PROCESS", SPAM))


def test_slow_and_broken_clients_hold_up_nobody(server):
    with server.connect(), server.begin(request("PROCESS", HAM + b"x " * 2**19)):
        slow = server.begin(CHECK[:-10])
        server.begin(CHECK).close()
        assert server.send(b"nonsense\r\n" + bytes(2**20)).startswith(b"SPAMD/1.0 76 ")
        assert IS_SPAM in server.send(CHECK)
        slow.sendall(CHECK[-10:])
        assert IS_SPAM in read_all(slow)


def test_a_request_has_a_deadline(serve):
    server = serve(prelude=with_limits(TRANSFER_SECONDS=0.2))
    assert read_all(server.begin(CHECK[:-1])).startswith(b"SPAMD/1.0 75 ")


def test_a_full_server_drops_silent_clients_for_new_ones(serve):
    server = serve(prelude=with_limits(CONNECTIONS=2, SILENCE_SECONDS=0.3))
    silent = [server.connect() for _ in range(4)]
    assert IS_SPAM in server.send(CHECK)
    assert read_all(silent[0]) == b""
    for connection in silent:
        connection.close()


def test_a_burst_beyond_the_limit_waits_its_turn(serve):
    server = serve(prelude=with_limits(CONNECTIONS=4))
    burst = [server.begin(CHECK) for _ in range(40)]
    assert all(IS_SPAM in read_all(connection) for connection in burst)


def test_large_messages_share_a_bound_that_small_ones_are_free_of(serve):
    server = serve(prelude=with_limits(BODY_BYTES=2**22))
    large = request("CHECK", SPAM + b"x" * 3 * 2**20)
    first = server.begin(large[:-1])
    assert server.send(large).startswith(b"SPAMD/1.0 75 ")
    assert IS_SPAM in server.send(CHECK)
    first.sendall(large[-1:])
    assert b"EX_OK" in read_all(first)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_finishes_the_requests_under_way(serve, number):
    server = serve()
    whole = request("PROCESS", SPAM)
    scoring = server.begin(whole[:-10])
    learning = server.begin(request("TELL", HAM, "Message-class: ham", "Set: local"))
    server.process.send_signal(number)
    assert server.wait_for("stopping")
    scoring.sendall(whole[-10:])
    reply = read_all(scoring)
    assert IS_SPAM in reply and reply.endswith(SPAM)
    assert b"DidSet" in read_all(learning)
    assert server.process.wait() == 0


def test_a_stopping_server_leaves_its_successors_socket_alone(serve):
    old = serve(prelude=with_limits(SILENCE_SECONDS=60))
    with old.connect():
        old.process.terminate()
        old.wait_for("stopping")
        new = serve()
    assert old.process.wait() == 0
    assert new.verdict(SPAM) == "spam"


def test_a_broken_client_cannot_flood_the_log(serve):
    server = serve()
    for _ in range(20):
        server.send(b"nonsense\r\n")
    server.process.terminate()
    assert server.process.stderr.read().count("refused") in (1, 2)
