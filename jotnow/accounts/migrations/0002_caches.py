from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]

    operations = [
        # Rate-limit counters: see counters.py.
        migrations.RunSQL(
            """
            CREATE UNLOGGED TABLE accounts_counter (
                key text PRIMARY KEY, count bigint NOT NULL, expires_at timestamptz NOT NULL
            ) WITH (fillfactor = 50)
            """,
            "DROP TABLE accounts_counter",
        ),
        # The table of Django's database cache, so that nobody has to run createcachetable.
        migrations.RunSQL(
            [
                """
                CREATE UNLOGGED TABLE jotnow_cache (
                    cache_key varchar(255) PRIMARY KEY, value text NOT NULL, expires timestamptz NOT NULL
                )
                """,
                "CREATE INDEX jotnow_cache_expires ON jotnow_cache (expires)",
            ],
            "DROP TABLE jotnow_cache",
        ),
    ]
