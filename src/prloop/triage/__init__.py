"""Snapshot to Worklist: trust, state, labels and groups. Start at `worklist.build`."""
