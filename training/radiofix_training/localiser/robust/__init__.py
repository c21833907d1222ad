"""The recipe `robust`: nets, fingerprint memory, and a judge fitted on held-out samples."""
