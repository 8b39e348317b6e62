"""What an operator relies on: logs, metrics, the shared secret and backups."""
