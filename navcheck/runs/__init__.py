"""Store: keeps a run on disk, and says how it stands, alone or beside others."""
