"""From an address to an account that is remembered, learned and kept filtered; and back."""
