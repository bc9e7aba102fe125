"""An SMTP session with Exim on a pipe, which asks a real server and delivers to a Maildir."""

import pytest

from tests.serve.running import HAM, SPAM, serving

FORGED = b"X-Spam-Flag: YES forged\nX-Spamnb-Status: forged\n"
SETTINGS = """
primary_hostname = example.org
exim_user = {uid}
exim_group = {uid}
spool_directory = {home}/spool
log_file_path = {home}/%slog
keep_environment =
tls_advertise_hosts =
.include {main}
acl_smtp_rcpt = rcpt
acl_smtp_data = data

begin acl
rcpt:
  .ifndef DATA_ONLY
  .include CHECK_RCPT_LOCAL_ACL_FILE
  .endif
  accept

data:
  .include CHECK_DATA_LOCAL_ACL_FILE
  .ifdef OWN_RESULTS
  warn add_header = :at_start:${{authresults {{$primary_hostname}}}}
  .endif
  accept

begin routers
everyone:
  driver = accept
  transport = maildir

begin transports
maildir:
  driver = appendfile
  directory = {home}/Maildir
  maildir_format
"""


@pytest.fixture
def receive(home, program, uid):
    home.install("exim/spamnb.acl")
    home.install("exim/spamnb-rcpt.acl")
    paths = {"/run/spamnb": home.path, "/etc/exim4": home.path}
    settings = home.path / "exim.conf"
    main = home.install("exim/main.conf", paths)

    def run(message, macro="UNUSED"):
        settings.write_text(f"{macro} = 1" + SETTINGS.format(uid=uid, home=home.path, main=main))
        session = b"HELO example.org\nMAIL FROM:<a@example.org>\nRCPT TO:<kim@example.org>\nDATA\n"
        session = (session + message + b".\nQUIT\n").replace(b"\n", b"\r\n")
        done = home.run(program("exim4"), "-C", settings, "-bs", "-odi", input=session)
        assert b"250 OK id=" in done.stdout, done
        [delivered] = home.mail()
        assert b"forged" not in delivered
        assert delivered.endswith(message.partition(b"\n\n")[2])
        return delivered

    return run


@pytest.mark.parametrize(("message", "label"), [(HAM, b"ham"), (SPAM, b"spam")], ids="hs")
def test_exim_marks_mail(home, receive, message, label):
    with serving("--socket", home.path / "spamnb.sock"):
        delivered = receive(FORGED + message)
    assert b"X-Spamnb-Status: %s probability=" % label in delivered
    assert (b"X-Spam-Flag: YES\n" in delivered) == (label == b"spam")


def test_mail_passes_when_the_server_is_down(receive):
    assert b"X-Spam" not in receive(FORGED + SPAM)


CLAIM = b"Authentication-Results: example.org; dkim=pass header.d=bank.example\n"


@pytest.fixture
def rules(home):
    path = home.path / "rules"
    path.write_text(
        'trust example.org\nbank: ham if signed by "bank.example"\n'
        'unsigned: spam if not signed by "bank.example"\n'
    )
    return path


@pytest.mark.parametrize("macro", ["UNUSED", "DATA_ONLY"])
def test_a_senders_own_result_is_not_believed(home, receive, rules, macro):
    with serving("--socket", home.path / "spamnb.sock", "--rules", rules):
        delivered = receive(CLAIM + b"Received: by example.org\n" + SPAM, macro)
    assert b"X-Spamnb-Status: spam " in delivered and b"rule=" not in delivered
    assert (CLAIM in delivered) == (macro == "DATA_ONLY")


def test_exims_own_result_counts_at_delivery(spamnb, receive, rules):
    delivered = receive(CLAIM + HAM, "OWN_RESULTS")
    assert delivered.startswith(b"Authentication-Results: example.org")
    assert (
        b'rule="unsigned"'
        in spamnb("classify", "--filter", "--rules", rules, input=delivered).stdout
    )
