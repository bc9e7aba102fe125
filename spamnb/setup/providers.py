"""The large providers: where their IMAP servers are, and what each needs before a login."""

from typing import NamedTuple


class Provider(NamedTuple):
    name: str
    host: str
    # Those of its own addresses.
    domains: str
    # What to do first. {address} stands for the owner's.
    steps: str
    # The sites of the servers that take mail for the domains that it hosts.
    exchangers: str = ""
    # Whether the user name is only the part before the @.
    is_user_short: bool = False
    # For one that takes no password: the command that its steps lead to.
    token_command: str = ""
    scheme: str = "imaps"
    port: int = 993


_MICROSOFT = """It takes no password, only a token. The tool oama gets tokens and renews them:
  1. Install oama, from https://github.com/pdobsan/oama
  2. At https://entra.microsoft.com, under App registrations, register an application for
     any organization and for personal accounts. Under Authentication, allow public client flows.
     At work, your administrator may have to do this, or approve it.
  3. Put its application ID in ~/.config/oama/config.yaml:
       encryption:
         tag: KEYRING
       services:
         microsoft:
           client_id: THE-ID
  4. Run: oama authorize microsoft {address} --device
  5. In Outlook.com's settings, under Mail, Forwarding and IMAP, let apps use IMAP."""
_GMX = (
    "In its settings, under POP3 & IMAP, allow access. With two-factor login, make an app password."
)
_CODE = (
    "In its settings, switch IMAP on. It then shows an authorization code, which is the password."
)

PROVIDERS = (
    Provider(
        "Gmail",
        "imap.gmail.com",
        "gmail.com googlemail.com",
        "It needs an app password. Switch on 2-Step Verification, and make one at\n"
        "https://myaccount.google.com/apppasswords",
        exchangers="google.com googlemail.com",
    ),
    Provider(
        "Microsoft",
        "outlook.office365.com",
        "outlook.com outlook.kr hotmail.com hotmail.co.kr live.com live.co.kr msn.com",
        _MICROSOFT,
        exchangers="outlook.com",
        token_command="oama access {address}",
    ),
    Provider(
        "Naver",
        "imap.naver.com",
        "naver.com",
        "In Naver Mail's settings (환경설정), under POP3/IMAP, switch IMAP on. It needs an app\n"
        "password (애플리케이션 비밀번호): make one in your account's security settings, under\n"
        "2-step verification (2단계 인증), at https://nid.naver.com",
        is_user_short=True,
    ),
    Provider(
        "Daum",
        "imap.daum.net",
        "daum.net hanmail.net",
        "In Daum Mail's settings (환경설정), under IMAP/POP3, switch IMAP on. It needs an app\n"
        "password (앱 비밀번호): make one in your account's security settings, under 2-step\n"
        "verification (2단계 인증).",
        is_user_short=True,
    ),
    Provider(
        "Yahoo",
        "imap.mail.yahoo.com",
        "yahoo.com yahoo.co.uk ymail.com rocketmail.com",
        "It needs an app password. Make one at https://login.yahoo.com/account/security",
    ),
    Provider(
        "AOL",
        "imap.aol.com",
        "aol.com",
        "It needs an app password. Make one at https://login.aol.com/account/security",
    ),
    Provider(
        "iCloud",
        "imap.mail.me.com",
        "icloud.com me.com mac.com",
        "It needs an app-specific password. Make one at https://account.apple.com, under\n"
        "Sign-In and Security.",
        is_user_short=True,
    ),
    Provider(
        "Fastmail",
        "imap.fastmail.com",
        "fastmail.com fastmail.fm",
        "It needs an app password. Make one in its settings, under Privacy & Security.",
        exchangers="messagingengine.com",
    ),
    Provider("GMX", "imap.gmx.net", "gmx.de gmx.net gmx.at gmx.ch", _GMX),
    Provider("GMX", "imap.gmx.com", "gmx.com", _GMX),
    Provider(
        "Zoho",
        "imap.zoho.com",
        "zoho.com zohomail.com",
        "In its settings, under Mail Accounts, switch IMAP on. With two-factor login, make an\n"
        "app password at https://accounts.zoho.com",
    ),
    Provider("163", "imap.163.com", "163.com", _CODE),
    Provider("QQ", "imap.qq.com", "qq.com foxmail.com", _CODE),
    Provider(
        "Proton",
        "127.0.0.1",
        "proton.me protonmail.com pm.me",
        "It needs Proton Mail Bridge, running on this machine. Give the password that it shows.",
        scheme="imap",
        port=1143,
    ),
)


def of_domain(domain: str) -> Provider | None:
    return next((each for each in PROVIDERS if domain in each.domains.split()), None)


def of_exchanger(site: str) -> Provider | None:
    return next((each for each in PROVIDERS if site in each.exchangers.split()), None)


def of_server(host: str, port: int) -> Provider | None:
    return next((each for each in PROVIDERS if (host, port) == (each.host, each.port)), None)
