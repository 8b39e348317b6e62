"""Django's Postgres backend, adjusted for outages and fairness. Django looks for it in `base`."""
