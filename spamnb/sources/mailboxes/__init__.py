"""Mail as programs store it: mbox, Maildir, folders and Takeout."""
