"""Mail on an IMAP server. Only `address` and `secrets` load quickly."""
