"""Finding a server, with the web and DNS played by servers on the loopback address."""

import pytest

from spamnb.setup.discovery import find_server
from tests.setup.network import DRIPS, autoconfig

ADDRESS = "kim@example.org"
OWN = "https://autoconfig.example.org/mail/config-v1.1.xml"
WELL_KNOWN = "https://example.org/.well-known/autoconfig/mail/config-v1.1.xml"
DATABASE = "https://autoconfig.thunderbird.net/v1.1/"
IMAPS, IMAP = (("_imaps._tcp.example.org", "SRV"), ("_imap._tcp.example.org", "SRV"))
MX = "example.org", "MX"

pytestmark = pytest.mark.usefixtures("web", "records")


def page(host, user="%EMAILADDRESS%"):
    return autoconfig((host, 993, "SSL", user))


def found():
    it = find_server(ADDRESS)
    return it and (it.server.account, it.is_expected)


def test_a_large_provider_is_known_without_asking_anyone(web):
    assert find_server("Kim@NAVER.com")[:2] == (("imaps", "Kim", "imap.naver.com", 993, "", ""), "")
    assert not web.asked


def test_the_places_are_asked_in_order(web, records):
    web.pages |= {OWN: page("a.example.org"), WELL_KNOWN: page("b.example.org")}
    web.pages[DATABASE + "example.org"] = page("d.example.org")
    records |= {IMAPS: ["0 1 993 c.example.org."], MX: ["1 aspmx.l.google.com."]}
    places = [(web.pages, OWN), (web.pages, WELL_KNOWN), (records, IMAPS)]
    places += [(web.pages, DATABASE + "example.org"), (records, MX)]
    hosts = []
    for where, key in places:
        hosts.append(find_server(ADDRESS).server.host)
        del where[key]
    assert hosts == [*(f"{letter}.example.org" for letter in "abcd"), "imap.gmail.com"]
    assert found() is None
    assert not [url for url in web.asked if "thunderbird" in url and "kim" in url]


def test_an_unencrypted_server_is_passed_over(web):
    plain, secured = ("a.example.org", 143, "plain", ""), ("b.example.org", 143, "STARTTLS", "")
    web.pages[OWN] = autoconfig(plain, secured)
    assert found() == ("imap://kim@example.org@b.example.org", True)
    web.pages[OWN] = autoconfig(plain)
    assert found() is None


def test_a_host_outside_the_domain_is_not_expected(web, records):
    records[IMAPS] = ["20 1 993 example.org.", "10 1 1993 badexample.org."]
    assert found() == ("imaps://kim@example.org@badexample.org:1993", False)
    records |= {IMAPS: ["0 0 0 ."], IMAP: ["0 1 1143 127.0.0.1."]}
    assert found() == ("imap://kim@example.org@127.0.0.1:1143", False)


def test_a_hosted_domain_is_found_by_where_its_mail_goes(web, records):
    records[MX] = ["20 backup.example.com.", "10 in.host.example.net."]
    web.pages[DATABASE + "example.net"] = page("imap.example.net", "%EMAILLOCALPART%")
    assert found() == ("imaps://kim@imap.example.net", False)


def test_settings_are_taken_only_over_trusted_tls(web, monkeypatch):
    web.pages |= {OWN: "https://example.net/x", "https://example.net/x": page("a.example.org")}
    assert found()
    web.pages[OWN] = "http://example.net/x"
    assert found() is None and "http://example.net/x" not in web.asked
    web.pages[OWN] = page("a.example.org")
    monkeypatch.delenv("SSL_CERT_FILE")
    assert found() is None


@pytest.mark.parametrize(
    "bad",
    [
        "<html>Not found",
        page("a.example.org/\x1b[2J"),
        page("a.example.org", "kim&#10;LOGOUT"),
        autoconfig(("a.example.org", 99999, "SSL", "")),
        '<!DOCTYPE a [<!ENTITY a "aa">]>' + page("&a;.example.org"),
        " " * 2**20 + page("a.example.org"),
        DRIPS,
    ],
    ids=["html", "host", "user", "port", "entity", "huge", "slow"],
)
def test_a_bad_answer_leads_on_to_the_next_place(web, bad):
    web.pages |= {OWN: bad, WELL_KNOWN: page("b.example.org")}
    assert found() == ("imaps://kim@example.org@b.example.org", True)
