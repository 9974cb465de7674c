"""Every write. Views, admin, tasks and commands are thin callers of these."""
