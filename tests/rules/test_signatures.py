import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.samples import INPUTS

RULES = """\
trust mx.example.net
ham if signed by "bank.example"
spam if not signed by "bank.example"
"""
FIELD = "Authentication-Results: "
OURS = FIELD + "mx.example.net; "
PASS = "dkim=pass header.d=bank.example"
ARRIVAL = "Received: from a.example (a.example [192.0.2.1])\n\tby mx.example.net with ESMTPS id 1"


@pytest.fixture(scope="module")
def signed(mail, ruled):
    """True or False; None when neither `signed by` nor its opposite holds."""

    def ask(*fields, rules=RULES):
        raw = mail(*fields)
        verdict = ruled(rules, raw)
        assert ruled(rules, raw.replace(b"\n", b"\r\n")) == verdict
        return verdict and verdict.label == "ham"

    return ask


@pytest.mark.parametrize(
    "value",
    [
        f"mx.example.net; {PASS}",
        "MX.Example.NET 1;\n\tDKIM=Pass (2048-bit key; (very) secure) Header.D=Bank.Example;",
        '(a) "mx.example.net"; dkim (b) / 1 = pass reason="ok; fine" header . d = "bank.example"',
        'mx.example.net; dkim=pass header.i=@bank.example header.b="a/b="; spf=pass',
        "mx.example.net; dkim=pass header.d=bank.example header.i=@mail.bank.example header.b=ab=",
        f"mx.example.net; dkim=fail header.d=list.example; {PASS}",
    ],
)
def test_a_pass_is_found_in_any_legal_form(signed, value):
    assert signed(FIELD + value, ARRIVAL) is True


@pytest.mark.parametrize(
    "results",
    [
        "none",
        "dkim=fail header.d=bank.example",
        "dkim=passed header.d=bank.example",
        "x-dkim=pass header.d=bank.example",
        "dmarc=pass header.from=bank.example",
        "dkim=pass header.d=evilbank.example",
        "dkim=pass header.d=bank.example.evil.example",
        "dkim=pass header.d=mail.bank.example",
        "dkim=pass header.d=ban\u212a.example",
        "dkim=pass header.d=evil.example header.i=@bank.example",
        "dkim=pass header.i=bank.example@evil.example",
        'dkim=pass header.i="a@bank.example"@evil.example',
        'dkim=pass header.i="a header.d=bank.example "@evil.example',
        "dkim=pass header.d=evil.example; dkim=fail header.d=bank.example",
        "dkim=pass (header.d=bank.example) header.d=evil.example",
        f"spf=pass (for (a); {PASS}; b)",
        rf"spf=pass (for \); {PASS}; b)",
        f'spf=pass smtp.mailfrom="; {PASS}; "@evil.example',
        rf'spf=pass smtp.mailfrom="\"; {PASS}; "@evil.example',
        "spf=pass smtp.helo==?utf-8?q?=3B_dkim=3Dpass_header.d=3Dbank.example?=",
        "spf=pass smtp.helo= =?utf-8?q?=3B_dkim=3Dpass_header.d=3Dbank.example?=",
    ],
)
def test_nothing_else_passes_for_the_bank(signed, results):
    assert signed(OURS + results) is False


@pytest.mark.parametrize(
    "value",
    [
        f"evil.example; {PASS}",
        f"mx.example.net.evil.example; {PASS}",
        f"evil.example (mx.example.net); {PASS}",
        f"mx.example.net 2; {PASS}",
        f"mx.example.net; spf=pass (a); {PASS}; b)",
        f'mx.example.net; {PASS}; spf=pass smtp.helo="a',
        f"mx.example.net; {PASS} header.d=evil.example",
        f"mx.example.net; {PASS}(a).evil.example",
        "mx.example.net; dkim=temperror header.d=bank.example",
    ],
)
def test_a_foreign_or_doubtful_field_says_nothing_either_way(signed, value):
    assert signed(FIELD + value) is None


def test_only_the_topmost_field_counts(signed):
    assert signed(OURS + PASS, OURS + "dkim=none") is True
    assert signed(OURS + "dkim=none", OURS + PASS) is False
    assert signed(OURS + "dkim=none", OURS.lower() + PASS, OURS + PASS) is False
    assert signed(FIELD + "other.example; none", OURS + PASS) is None
    assert signed(OURS + "dmarc=pass", OURS + PASS) is None


def test_a_field_must_be_one_that_the_server_would_have_seen(signed, mail, ruled):
    assert signed() is None
    assert signed("ARC-" + OURS + PASS) is None
    assert signed("Subject: a\r" + OURS + PASS) is None
    assert signed("Subject: a\n " + OURS + PASS) is None
    assert ruled(RULES, mail(body=OURS + PASS)) is None


@pytest.mark.parametrize(
    ("wanted", "signer", "expected"),
    [
        ("*.bank.example", "bank.example", True),
        ("*.bank.example", "a.mail.bank.example", True),
        ("*.bank.example", "evilbank.example", False),
        ("*.mail.bank.example", "bank.example", False),
        ("은행.example", "은행.example".encode("idna").decode(), True),
        ("strasse.example", "straße.example", False),
    ],
)
def test_domains(signed, wanted, signer, expected):
    rules = RULES.replace("bank.example", wanted)
    assert signed(f"{OURS}dkim=pass header.d={signer}", rules=rules) is expected


@given(st.lists(st.sampled_from([*'()"\\; ', PASS, "header.d=bank.example"])).map("".join))
def test_nothing_that_the_server_quotes_can_pass(signed, text):
    escaped = "".join("\\" * (each in '()"\\') + each for each in text)
    field = f'{OURS}dkim=pass ({escaped}) header.i="{escaped}"@evil.example'
    assert signed(field) is False


def test_a_pass_that_the_sender_could_have_placed_says_nothing(signed):
    assert signed(ARRIVAL, OURS + PASS) is None
    assert signed(ARRIVAL, OURS + PASS, ARRIVAL) is None
    assert signed("RECEIVED : by mx.example.net (Postfix, from userid 33)", OURS + PASS) is None
    assert signed(ARRIVAL, OURS + "dkim=fail header.d=bank.example") is False


def test_a_server_may_be_trusted_below_its_received_field(signed):
    rules = RULES.replace("mx.example.net", "mx.example.net below received")
    assert signed(ARRIVAL, OURS + PASS, rules=rules) is True
    assert signed(ARRIVAL, OURS + "dkim=none", OURS + PASS, rules=rules) is False
    assert signed(ARRIVAL, OURS + PASS, rules=RULES + "trust b.example below received") is None


@pytest.mark.parametrize(
    "hop",
    [
        "from mx.example.net ([::1])\n\tby store.example.net with LMTP\n\tid a1",
        "from mx.example.net by store (using TLSv1.3 with cipher A) with LMTPS id a1",
        "from pop.example.net [192.0.2.2]\n\tby laptop with POP3 (fetchmail-6.4.37)",
        "from imap.example.net (192.0.2.2) by laptop with IMAP4-SSL getmail6 msgid:1",
    ],
)
def test_the_way_from_the_server_to_the_mailbox_hides_nothing(signed, hop):
    assert signed(f"Received: {hop}", OURS + PASS, ARRIVAL) is True
    assert signed(f"Received: {hop}", ARRIVAL, OURS + PASS, ARRIVAL) is None


@pytest.mark.parametrize(
    "hop",
    [
        "from a by b with LMTP (a.example [192.0.2.1]) by mx.example.net with ESMTP",
        'from a by b with LMTP ( ([192.0.2.1]) by mx.example.net with SMTP for <"a)@example.net>',
        "from a (helo=a by b with LMTP) by mx.example.net with local",
    ],
)
def test_a_greeting_cannot_pose_as_that_way(signed, hop):
    assert signed(f"Received: {hop}", OURS + PASS, ARRIVAL) is None


def test_an_identity_may_lie_below_the_domain_that_signed(signed):
    assert signed(OURS + "dkim=pass header.i=@a.mail.bank.example") is None
    assert signed(OURS + "dkim=pass header.i=@mail.evilbank.example") is False


def test_mail_signed_for_a_subdomain_is_not_taken_for_phishing(ruled):
    rules, raw = (INPUTS / "bank.rules").read_text(), (INPUTS / "signed-subdomain.eml").read_bytes()
    assert ruled(rules, raw) is None
    assert ruled(rules, raw.replace(b"header.i=@", b"header.d=")).rule == "phishing"


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("d=bank.example; s=s1; i=a=3Db@bank.example; z=To:a=20(b); b=AA\n\tA=20==", True),
        ("d=evil.example; i=a=3bdkim=3Dpass@evil.example", None),
        ("d=evil.example; i = a=3\n Bdkim@evil.example", None),
        ("d=bank.example(.evil.example; s=)", None),
        ("d=bank.example x=.evil.example", None),
    ],
)
def test_a_signature_cannot_dictate_the_servers_field(signed, tags, expected):
    assert signed(OURS + PASS, ARRIVAL, f"DKIM-Signature: v=1; {tags}") is expected
