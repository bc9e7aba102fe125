"""The fields of a header."""

from spamnb.mail.identity import split as split

# How the names begin of the fields that mail stores and filters add or rewrite.
STORE_AND_VERDICT_FIELDS = (
    *("status", "content-length", "lines", "x-status", "x-keywords", "x-label", "x-uid"),
    *("x-imap", "x-mozilla-", "x-account-key", "x-evolution", "x-gmail-labels", "x-gm-thrid"),
    *("x-tuid", "x-offlineimap", "x-getmail-", "x-apple-", "x-kmail-", "x-spam", "x-bogosity"),
    *("x-rspamd", "x-barracuda", "x-crm114", "x-dspam", "x-virus", "x-amavis"),
    *("x-microsoft-antispam", "x-forefront-antispam", "x-ms-exchange-organization"),
    "x-ms-exchange-antispam",
)
