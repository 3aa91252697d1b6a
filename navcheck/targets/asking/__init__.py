"""The one loop that asks a target: pace, retry, resolve short links, hide secrets."""
