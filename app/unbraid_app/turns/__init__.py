"""Who spoke when: its lane, and its export."""
